import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';
import { hasCode } from '../../values/failure.ts';
import type { Attempt } from '../action.ts';
import type { Inputs } from '../inputs.ts';
import { resolvePath } from '../paths.ts';
import { fileExists, writeAtomically } from '../write-atomically.ts';
import type { WriteInputs } from './actions.ts';
import type { writeInputs } from './inputs.ts';
import { outcome, report } from './report.ts';

export type ContentInputs = Inputs<typeof writeInputs>;

export async function writeFile(inputs: WriteInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  if (!inputs.dry_run) {
    if (inputs.create_dirs) await createParents(path);
    await writeContent(path, inputs);
  }
  const bytes = Buffer.byteLength(inputs.content);
  report(attempt, { operation: 'write', path, bytes, ...outcome('created', inputs.dry_run) });
}

export async function createParents(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o750 });
}

export async function writeContent(path: string, { content, mode, overwrite, atomic }: ContentInputs): Promise<void> {
  if (atomic) return writeAtomically(path, content, { mode, exclusive: !overwrite });
  const file = await open(path, overwrite ? 'w' : 'wx', 0o600).catch((error) => {
    throw hasCode(error, 'EEXIST') ? fileExists(path) : error;
  });
  try {
    if (mode !== undefined) await file.chmod(mode);
    await file.writeFile(content);
  } finally {
    await file.close();
  }
}
