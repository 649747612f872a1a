import type { Socket } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { isFromSandbox } from '../../process/sandbox/callers.ts';
import { mayHaveSandboxes } from '../../process/sandbox/presence.ts';
import { ApiError } from '../errors.ts';
import type { Api, HttpEnv } from '../route.ts';

/** The server can run any command, so a sandboxed caller is refused whatever login it has found. */
export function noSandboxedCallers({ engine }: Api): MiddlewareHandler<HttpEnv> {
  const verdicts = new WeakMap<Socket, Promise<boolean> | false>();
  return async (c, next): Promise<void> => {
    const { socket } = c.env.incoming;
    // A sandbox is announced before it can connect, so one verdict holds for the whole connection.
    if (!verdicts.has(socket)) {
      const isPossible = process.platform === 'linux' && mayHaveSandboxes(engine.host.settings.paths.data);
      verdicts.set(socket, isPossible && isFromSandbox(socket));
    }
    if (await verdicts.get(socket)) throw new ApiError(403, 'forbidden', 'a command in a sandbox may not call Reprise');
    await next();
  };
}
