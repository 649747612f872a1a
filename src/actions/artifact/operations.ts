import { lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import { listEntries, printFile, type ReadInputs } from '../file/read.ts';
import { report } from '../file/report.ts';
import { type ContentInputs, createParents, writeContent } from '../file/write.ts';
import { ifPresent, isWithin, physicalPath } from '../paths.ts';
import type { ListInputs } from './actions.ts';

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

/** Confines a path to the artifact directory. The `path` that it returns is cleaned and relative. */
export async function confine(
  given: string,
  root: string | undefined,
): Promise<{ root: string; path: string; absolute: string }> {
  if (!root) throw new Failure('this run has no artifact directory; set artifacts.enabled to true');
  const slashed = given.trim().replaceAll('\\', '/');
  if (/^(\/|~(\/|$)|[A-Za-z]:)/.test(slashed)) throw new Failure(`artifact path must be relative: ${given}`);
  const segments = slashed.split('/');
  if (segments.includes('..')) throw new Failure(`artifact path must not contain ..: ${given}`);
  const path = join(...segments);
  const absolute = join(root, path);
  if (!isWithin(await physicalPath(root), await physicalPath(absolute))) {
    throw new Failure(`artifact path escapes artifact directory through a symlink: ${given}`);
  }
  return { root, path, absolute };
}
