import {
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  rm,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { Failure, messageOf } from '../../values/failure.ts';
import type { LaunchResult } from '../launch.ts';
import type { Order } from '../protocol.ts';

export function createFiles({ files = {}, outputFile, events }: Order): void {
  if (events?.usageFile) mkdirSync(dirname(events.usageFile), { mode: 0o700 });
  for (const [path, content] of Object.entries(files)) writeFileSync(path, content, { mode: 0o700 });
  if (outputFile) closeSync(openSync(outputFile.path, 'w', 0o600));
}

export function removeFiles({ files = {}, outputFile, events }: Order): void {
  if (events?.usageFile) rm(dirname(events.usageFile), { recursive: true }, () => {});
  for (const path of [...Object.keys(files), ...(outputFile ? [outputFile.path] : [])]) {
    try {
      unlinkSync(path);
    } catch {
      // The step removed or replaced it. Whatever is left goes with the keeper's directory.
    }
  }
}

/** Each command reads its input from the start. Text goes through a file with no name, which no crash leaves behind. */
export function openStdin({ stdin, dialogue }: Order, dir: string): number | 'ignore' | 'pipe' {
  if (dialogue) return 'pipe';
  if (!stdin) return 'ignore';
  if ('file' in stdin) {
    try {
      return openSync(stdin.file, constants.O_RDONLY | constants.O_NONBLOCK);
    } catch (error) {
      throw new Failure(`failed to open stdin file: ${messageOf(error)}`);
    }
  }
  const path = `${dir}/stdin`;
  const writer = openSync(path, 'w', 0o600);
  const reader = openSync(path, 'r');
  rmSync(path);
  writeFileSync(writer, stdin.text);
  closeSync(writer);
  return reader;
}

export function readOutputFile({
  outputFile,
  remote,
}: Pick<Order, 'outputFile' | 'remote'>): Pick<LaunchResult, 'outputFile' | 'overflowed'> {
  if (!outputFile) return {};
  let fd: number;
  try {
    // A link that a container made would lead to a file of the host.
    fd = openSync(outputFile.path, constants.O_RDONLY | constants.O_NONBLOCK | (remote ? constants.O_NOFOLLOW : 0));
  } catch {
    return { outputFile: '' };
  }
  try {
    const stat = fstatSync(fd);
    if (stat.size === 0 || !stat.isFile()) return { outputFile: '' };
    if (stat.size > outputFile.limit) return { overflowed: true };
    return { outputFile: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(fd)) };
  } catch {
    return { outputFile: null };
  } finally {
    closeSync(fd);
  }
}
