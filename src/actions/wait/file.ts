import { stat } from 'node:fs/promises';
import type { Attempt } from '../action.ts';
import { ifPresent, resolvePath } from '../paths.ts';
import { sleep } from '../sleep.ts';
import type { FileInputs } from './actions.ts';

export async function waitForFile(inputs: FileInputs, attempt: Attempt): Promise<void> {
  const path = resolvePath(inputs.path, attempt);
  const wanted = inputs.state !== 'missing';
  while (Boolean(await ifPresent(stat(path))) !== wanted) await sleep(inputs.poll_interval, attempt.signal);
}
