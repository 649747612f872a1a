import { spawn } from 'node:child_process';
import type { Command } from '../launch.ts';
import { loadPosixSpawn } from './posix-spawn.ts';

export interface SpawnRequest extends Command {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  readonly stdio: readonly (number | 'ignore')[];
}

export interface Exited {
  readonly code: number | null;
  readonly signal: string | null;
}

export interface Spawned {
  /** Absent when it did not start, and then `exited` rejects. */
  readonly pid?: number;
  readonly exited: Promise<Exited>;
}

/** Starts a command in a session of its own, with default signal handling. */
export function nodeSpawn({ program, args, cwd, env, stdio }: SpawnRequest): Spawned {
  const child = spawn(program, args, { cwd, env, detached: true, stdio: [...stdio] });
  const exited = new Promise<Exited>((resolve, reject) => {
    child.on('error', reject).on('exit', (code, signal) => resolve({ code, signal }));
  });
  return { pid: child.pid, exited };
}

/** About as many spawns as it takes to earn back the time that `posix_spawn` takes to load. */
const SPAWNS_BEFORE_LOADING = 6;

let spawns = 0;
let posixSpawn: ReturnType<typeof loadPosixSpawn>;

/** On Linux, Node copies its whole address space for each child, which is most of what a short step costs. */
export function spawnCommand(request: SpawnRequest): Spawned {
  spawns += 1;
  if (spawns === SPAWNS_BEFORE_LOADING && process.platform === 'linux') posixSpawn = loadPosixSpawn();
  return posixSpawn?.(request) ?? nodeSpawn(request);
}
