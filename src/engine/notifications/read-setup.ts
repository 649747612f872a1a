import { configSetup } from '../../notify/config-setup.ts';
import { mergeSetups, type Setup } from '../../notify/setup.ts';
import { StoredSetup } from '../../notify/stored-setup.ts';
import { isAlive } from '../../process/identity.ts';
import type { Engine } from '../engine.ts';

export function storedSetup({ store, host }: Engine): StoredSetup {
  return new StoredSetup(store.notificationSettings, host.settings);
}

/** The channels and rules of the store and of `config.yaml`, as they are now. */
export async function readSetup(engine: Engine): Promise<Setup> {
  const { config } = engine.post;
  const setup = mergeSetups(await storedSetup(engine).read(), configSetup(config.read(), engine.host.variables));
  return config.problem ? { ...setup, problems: [config.problem, ...setup.problems] } : setup;
}

/** Where links lead: `public_url`, else a server that is up, else where one would listen. */
export async function baseUrl({ host, store }: Engine): Promise<string> {
  if (host.settings.publicUrl) return host.settings.publicUrl.replace(/\/+$/, '');
  const server = (await store.outbox.couriers()).find(({ process, address }) => address && isAlive(process));
  return server?.address?.replace(/\/+$/, '') ?? 'http://127.0.0.1:8080';
}
