import { Fifos } from './fifos.ts';
import { openLibc } from './libc.ts';
import { bindPipes, type Pipes } from './pipes.ts';
import { bindSpawn } from './posix-spawn.ts';
import { nodeSpawn, type Spawned, type SpawnRequest } from './spawn.ts';

/** How a keeper makes processes and pipes. */
export interface System {
  spawn(request: SpawnRequest): Spawned;
  readonly pipes: Pipes;
}

/** On Linux, Node copies its whole address space for each child, which is most of what a short step costs. */
export function openSystem(privateDir: string): System {
  try {
    const bind = openLibc();
    const posixSpawn = bindSpawn(bind);
    return { spawn: (request): Spawned => posixSpawn(request) ?? nodeSpawn(request), pipes: bindPipes(bind) };
  } catch {
    return { spawn: nodeSpawn, pipes: new Fifos(privateDir) };
  }
}
