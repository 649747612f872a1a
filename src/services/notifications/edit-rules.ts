import type { RuleScope, RuleSet } from '../../notify/rules.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { Refusal } from '../../values/failure.ts';
import { readSetup, storedSetup } from './read-setup.ts';

/** Replaces the stored rules of one scope. Those of `config.yaml` stay as they are. */
export async function saveRules(engine: Engine, set: Omit<RuleSet, 'source'>): Promise<void> {
  const { channels } = await readSetup(engine);
  const stray = set.routes.find(({ channelId }) => !channels.some(({ id }) => id === channelId));
  if (stray) throw new Refusal('invalid', `there is no notification channel ${stray.channelId}`);
  await storedSetup(engine).putRules({ ...set, source: 'api' });
}

/** The scope then falls back to the wider scope's rules. */
export function deleteRules({ store }: Engine, scope: RuleScope): Promise<void> {
  return store.notificationSettings.delete('rules', scope);
}
