import { scopeOf } from '../../notify/rules.ts';
import type { Engine } from '../engine.ts';
import { deleteRules } from '../notifications/edit-rules.ts';
import { storedSetup } from '../notifications/read-setup.ts';

/** A workflow's webhook and notification rules follow its file to a new name. */
export async function moveBelongings(engine: Engine, from: string, to: string): Promise<void> {
  await engine.store.webhooks.rename(from, to);
  const stored = storedSetup(engine);
  const rules = (await stored.read()).rules.find(({ scope }) => scope === scopeOf({ workflow: from }));
  if (rules) await stored.putRules({ ...rules, scope: scopeOf({ workflow: to }) });
  await dropBelongings(engine, from);
}

/** A token must not start some later workflow that happens to get the same name. */
export async function dropBelongings(engine: Engine, workflow: string): Promise<void> {
  await engine.store.webhooks.delete(workflow);
  await deleteRules(engine, scopeOf({ workflow }));
}
