import type { Socket } from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { isFromSandbox } from '../../process/sandbox/callers.ts';
import { mayHaveSandboxes } from '../../process/sandbox/presence.ts';
import { ApiError } from '../errors.ts';
import type { Api, HttpEnv } from '../route.ts';

/** The server can run any command, so a sandboxed caller is refused whatever login it has found. */
export function noSandboxedCallers({ engine }: Api): MiddlewareHandler<HttpEnv> {
  const verdicts = new WeakMap<Socket, Promise<boolean>>();
  return async (c, next): Promise<void> => {
    const { socket } = c.env.incoming;
    if (process.platform === 'linux' && mayHaveSandboxes(engine.host.settings.paths.data)) {
      if (!verdicts.has(socket)) verdicts.set(socket, isFromSandbox(socket));
      if (await verdicts.get(socket))
        throw new ApiError(403, 'forbidden', 'a command in a sandbox may not call Reprise');
    }
    await next();
  };
}
