import { type ChildProcess, spawn } from 'node:child_process';
import { MARK_VARIABLE } from '../../process/mark.ts';
import type { Host, Program } from './host.ts';

/** Starts one of our own commands, on the same home, as a process that outlives this one. */
export function spawnDetached(
  { variables, settings }: Host,
  { entry }: Program,
  args: readonly string[],
  stdin: 'ignore' | 'pipe' = 'ignore',
): ChildProcess {
  // The step marker is removed, so that the new process is not killed with a step that started this one.
  const env = { ...Object.fromEntries(variables), ...settings.locator, [MARK_VARIABLE]: undefined };
  const child = spawn(process.execPath, [entry, ...args], {
    cwd: '/',
    env,
    detached: true,
    stdio: [stdin, 'ignore', 'ignore'],
  });
  child.unref();
  return child;
}
