import { type ChildProcessByStdio, spawn, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Scratch } from './scratch.ts';

/** The built command, unless a test names its own build. */
export const COMMAND = process.env.REPRISE_UNDER_TEST ?? join(import.meta.dirname, '../dist/reprise.cjs');

/** The command in the demo's home. None of the user's own settings apply, so the demo cannot touch their runs. */
export class Reprise {
  private readonly env: NodeJS.ProcessEnv;
  private readonly cwd: string;

  constructor({ home, repository }: Scratch) {
    this.cwd = repository;
    const neutral = Object.entries(process.env).filter(([name]) => !/^(DAGU|REPRISE)_/.test(name));
    this.env = { ...Object.fromEntries(neutral), REPRISE_HOME: home };
  }

  /** On the user's terminal. Returns whether it succeeded. */
  show(...args: string[]): boolean {
    return (
      spawnSync(process.execPath, [COMMAND, ...args], { env: this.env, cwd: this.cwd, stdio: 'inherit' }).status === 0
    );
  }

  ask(...args: string[]): string {
    return spawnSync(process.execPath, [COMMAND, ...args], { env: this.env, encoding: 'utf8' }).stdout.trim();
  }

  launch(...args: string[]): ChildProcessByStdio<null, Readable, null> {
    return spawn(process.execPath, [COMMAND, ...args], { env: this.env, stdio: ['ignore', 'pipe', 'inherit'] });
  }
}
