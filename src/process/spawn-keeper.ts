import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { MARK_VARIABLE } from './mark.ts';

export interface KeeperProcess {
  readonly child: ChildProcessByStdio<Writable, Readable, null>;
  /** Where it keeps the files of its launches. It makes the directory, and removes it when it goes. */
  readonly privateDir: string;
}

/** Kept in its own file, so that the executable can start a keeper before it loads anything else. */
export function spawnKeeper(script: string): KeeperProcess {
  const { TMPDIR, HOME, PATH, [MARK_VARIABLE]: mark } = process.env;
  const name = `reprise-${process.pid}-${Math.random().toString(36).slice(2)}`;
  const privateDir = resolve(TMPDIR || '/tmp', name);
  // It gets none of the engine's credentials or Node options. Each launch brings its own environment.
  const env = { HOME, PATH: `/usr/bin:/bin:${PATH}`, [MARK_VARIABLE]: mark };
  const child = spawn(process.execPath, [script, privateDir], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  // `KeeperLink` detects a failed start, by the missing process id or the `close` event.
  child.on('error', () => {});
  return { child, privateDir };
}
