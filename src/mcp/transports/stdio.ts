import { isSpecType } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Caller } from '../../services/access/roles.ts';
import { logError } from '../../services/runs/background.ts';
import type { ServerSettings } from '../../settings/server-settings.ts';
import { messageOf } from '../../values/failure.ts';
import { type Connection, connectionFor } from '../server.ts';
import { Subscriptions } from '../subscriptions.ts';
import type { ServerContext } from '../tool.ts';

/** Serves one client until it closes standard input, and then stays until the runs that it set going are at rest. */
export async function serveOnStdio(engine: Engine, settings: ServerSettings, caller: Caller): Promise<void> {
  const pending = new Set<Promise<unknown>>();
  const keep: ServerContext['keep'] = ({ rested }) => {
    const work = Promise.resolve(rested).catch((error) => logError(engine, error, 'a run was interrupted'));
    pending.add(work);
    void work.then(() => pending.delete(work));
  };
  let connection: Connection | undefined;
  const transport = new StdioServerTransport();
  serveStdio(
    () => {
      connection = connectionFor({ engine, settings, keep }, () => caller);
      return connection.server;
    },
    {
      transport,
      onerror: (error): void => engine.observer.log?.({ at: Date.now(), level: 'warn', message: messageOf(error) }),
    },
  );

  // The SDK routes updates to `subscriptions/listen` requests, but does not say which resources those have named.
  const listened = new Subscriptions(engine, (uri) => connection?.server.sendResourceUpdated({ uri }));
  const { onmessage, onclose } = transport;
  transport.onmessage = (message): void => {
    onmessage?.(message);
    listened.addListened(message);
    if (isSpecType.CancelledNotification(message)) listened.remove(message.params.requestId);
  };
  await new Promise<void>((resolve) => {
    transport.onclose = (): void => {
      onclose?.();
      resolve();
    };
  });
  listened.close();
  process.stdout.end();
  while (pending.size > 0) await Promise.all(pending);
}
