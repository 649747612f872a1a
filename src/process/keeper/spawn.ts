import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import type { Command } from '../launch.ts';

export interface SpawnRequest extends Command {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly stdio: readonly (number | 'ignore' | 'pipe')[];
}

export interface Exited {
  readonly code: number | null;
  readonly signal: string | null;
}

export interface Spawned {
  /** Absent when it did not start, and then `exited` rejects. */
  readonly pid?: number;
  readonly exited: Promise<Exited>;
  readonly stdin?: Writable;
}

/** Starts a command in a session of its own, with default signal handling. */
export function nodeSpawn({ program, args, cwd, env, stdio }: SpawnRequest): Spawned {
  const child = spawn(program, args, { cwd, env, detached: true, stdio: [...stdio] });
  const exited = new Promise<Exited>((resolve, reject) => {
    child.on('error', reject).on('exit', (code, signal) => resolve({ code, signal }));
  });
  return { pid: child.pid, exited, stdin: child.stdin ?? undefined };
}
