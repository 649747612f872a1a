import type { RuleScope, RuleSet } from '../../notify/rules.ts';
import { Refusal } from '../../values/failure.ts';
import type { Engine } from '../engine.ts';
import { readSetup, storedSetup } from './read-setup.ts';

/** Replaces the stored rules of one scope. Those of `config.yaml` stay as they are. */
export async function saveRules(engine: Engine, set: Omit<RuleSet, 'source'>): Promise<void> {
  const { channels } = await readSetup(engine);
  const stray = set.routes.find(({ channelId }) => !channels.some(({ id }) => id === channelId));
  if (stray) throw new Refusal('invalid', `there is no notification channel ${stray.channelId}`);
  await storedSetup(engine).putRules({ ...set, source: 'api' });
}

/** The scope goes back to the wider rules. */
export function deleteRules({ store }: Engine, scope: RuleScope): Promise<void> {
  return store.notificationSettings.delete('rules', scope);
}
