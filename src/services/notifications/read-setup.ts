import { configSetup } from '../../notify/config-setup.ts';
import { mergeSetups, type NotificationSetup } from '../../notify/setup.ts';
import { StoredSetup } from '../../notify/stored-setup.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { loadServerSettings, serverUrl } from '../../settings/server-settings.ts';
import { runningServerUrl } from '../access/server-address.ts';

export function storedSetup({ store, host }: Engine): StoredSetup {
  return new StoredSetup(store.notificationSettings, host.settings);
}

/** The channels and rules of the store and of `config.yaml`, as they are now. */
export async function readSetup(engine: Engine): Promise<NotificationSetup> {
  const { config } = engine.notifier;
  const setup = mergeSetups(await storedSetup(engine).read(), configSetup(config.read(), engine.host.variables));
  return config.problem ? { ...setup, problems: [config.problem, ...setup.problems] } : setup;
}

/** Where links lead: `public_url`, else a server that is up, else where one would listen. */
export function cockpitUrl(engine: Engine): string {
  const running = runningServerUrl(engine);
  try {
    const settings = loadServerSettings(engine.host.settings, engine.host.variables);
    return (!settings.publicUrl && running) || serverUrl(settings);
  } catch {
    // A fault in the server's settings must not hold a message back.
    return running ?? 'http://127.0.0.1:8080';
  }
}
