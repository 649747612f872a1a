import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import type { Bind, CFunction } from './libc.ts';
import type { Exited, Spawned, SpawnRequest } from './spawn.ts';

// The same in glibc and musl, on every architecture.
const POSIX_SPAWN_SETSIGDEF = 0x04;
const POSIX_SPAWN_SETSIGMASK = 0x08;
const POSIX_SPAWN_SETSID = 0x80;
const O_RDWR = 2;
const WNOHANG = 1;
/** More than any of their opaque structures takes. */
const OPAQUE_BYTES = 1024;

/**
 * Linux's `posix_spawn`, to the same effect as `nodeSpawn`. It declines whatever does not start at once, so that
 * `nodeSpawn` alone deals with the odd cases and their errors.
 */
export function bindSpawn(bind: Bind): (request: SpawnRequest) => Spawned | undefined {
  const spawn = bind('posix_spawn(int *, const char *, void *, void *, const char **, const char **)');
  const init = bind('posix_spawn_file_actions_init(void *)');
  const destroy = bind('posix_spawn_file_actions_destroy(void *)');
  const addChdir = bind('posix_spawn_file_actions_addchdir_np(void *, const char *)');
  const addDup = bind('posix_spawn_file_actions_adddup2(void *, int, int)');
  const addOpen = bind('posix_spawn_file_actions_addopen(void *, int, const char *, int, unsigned int)');
  const attributes = sessionAttributes(bind);
  const exitOf = reaper(bind('waitpid(int, int *, int)'));
  const actions = Buffer.alloc(OPAQUE_BYTES);
  const pid = new Int32Array(1);

  return ({ program, args, cwd, env, stdio }): Spawned | undefined => {
    const path = program.includes('/') ? program : findOnPath(program, env.PATH ?? '');
    const environment = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    if (!path || stdio.includes('pipe')) return undefined;
    if ([cwd, program, ...args, ...environment].some((text) => text.includes('\0'))) return undefined;
    let fault = init(actions) || addChdir(actions, cwd);
    for (const [target, fd] of stdio.entries()) {
      fault ||= fd === 'ignore' ? addOpen(actions, target, '/dev/null', O_RDWR, 0) : addDup(actions, fd, target);
    }
    fault ||= spawn(pid, path, actions, attributes, [program, ...args, null], [...environment, null]);
    destroy(actions);
    return fault || !pid[0] ? undefined : { pid: pid[0], exited: exitOf(pid[0]) };
  };
}

function findOnPath(program: string, path: string): string | undefined {
  for (const dir of path.split(':')) {
    // A relative entry starts at the child's directory.
    if (!dir.startsWith('/')) return undefined;
    if (existsSync(`${dir}/${program}`)) return `${dir}/${program}`;
  }
  return undefined;
}

/** Node ignores SIGPIPE, which a child would inherit. */
function sessionAttributes(bind: Bind): Buffer {
  const attributes = Buffer.alloc(OPAQUE_BYTES);
  bind('posix_spawnattr_init(void *)')(attributes);
  bind('posix_spawnattr_setsigmask(void *, void *)')(attributes, Buffer.alloc(OPAQUE_BYTES));
  bind('posix_spawnattr_setsigdefault(void *, void *)')(attributes, Buffer.alloc(OPAQUE_BYTES, 0xff));
  const flags = POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  if (bind('posix_spawnattr_setflags(void *, short)')(attributes, flags)) throw new Error('no POSIX_SPAWN_SETSID');
  return attributes;
}

/** Waits for each child by its id, which leaves those that Node started to Node. */
function reaper(waitpid: CFunction): (pid: number) => Promise<Exited> {
  const waiting = new Map<number, (exited: Exited) => void>();
  const status = new Int32Array(1);
  const reap = (): void => {
    for (const [pid, resolve] of waiting) {
      if (waitpid(pid, status, WNOHANG) !== pid) continue;
      waiting.delete(pid);
      resolve(decode(status[0] ?? 0));
    }
    if (waiting.size === 0) keepAlive.unref();
  };
  // A signal listener does not keep a process alive.
  const keepAlive = setInterval(reap, 60_000).unref();
  process.on('SIGCHLD', reap);
  return (pid): Promise<Exited> => {
    keepAlive.ref();
    return new Promise((resolve) => waiting.set(pid, resolve));
  };
}

function decode(status: number): Exited {
  const number = status & 0x7f;
  if (number === 0) return { code: (status >> 8) & 0xff, signal: null };
  const name = Object.entries(constants.signals).find(([, value]) => value === number)?.[0];
  return { code: null, signal: name ?? `signal ${number}` };
}
