import { lstat } from 'node:fs/promises';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { listEntries, printFile, type ReadInputs } from '../file/read.ts';
import { report } from '../file/report.ts';
import { type ContentInputs, createParents, writeContent } from '../file/write.ts';
import { ifPresent } from '../paths.ts';
import type { ListInputs } from './actions.ts';
import { confine } from './confine.ts';

export async function writeArtifact(inputs: ContentInputs, attempt: Attempt): Promise<void> {
  const { path, absolute } = await confine(inputs.path, attempt.run.artifactsDir);
  if (path === '.') throw new Failure(`artifact path must name a file: ${inputs.path}`);
  const content = attempt.mask(inputs.content);
  await createParents(absolute);
  const created = !(await ifPresent(lstat(absolute)));
  await writeContent(absolute, { ...inputs, content });
  report(attempt, { operation: 'write', path, bytes: Buffer.byteLength(content), created });
}

export async function readArtifact(inputs: ReadInputs, attempt: Attempt): Promise<void> {
  const { path, absolute } = await confine(inputs.path, attempt.run.artifactsDir);
  await printFile(absolute, { path, exists: true }, inputs, attempt);
}

export async function listArtifacts(inputs: ListInputs, attempt: Attempt): Promise<void> {
  const { root, path } = await confine(inputs.path, attempt.run.artifactsDir);
  report(attempt, { operation: 'list', path, ...(await listEntries(root, path, inputs, attempt.signal)) });
}
