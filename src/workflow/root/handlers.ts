import { isObject } from '../../values/json.ts';
import { checkId } from '../graph/identity.ts';
import { HANDLER_NAMES } from '../shapes/root.ts';
import { draftStep } from '../steps/draft-step.ts';
import { loadStep } from '../steps/load-step.ts';
import type { LoadedStep, Loading } from '../steps/loading.ts';
import type { HandlerSlot } from '../workflow.ts';

export function loadHandlers(loading: Loading): Map<HandlerSlot, LoadedStep> {
  const handlers = new Map<HandlerSlot, LoadedStep>();
  for (const slot of Object.keys(HANDLER_NAMES) as HandlerSlot[]) {
    const field = loading.root.get('handler_on')?.get(slot);
    if (!field) continue;
    const inSlot = { ...loading, slot };
    const draft = draftStep(isObject(field.value) ? field : field.holding(null), 0, inSlot);
    const loaded = loadStep(draft, HANDLER_NAMES[slot], inSlot, () => false);
    if (loaded.step.id) checkId(loaded.step.id, field.at('id'));
    // These three are accepted on a handler and have no effect there.
    const continueOn = { failure: false, skipped: false, exitCodes: [], output: [], markSuccess: false };
    handlers.set(slot, { ...loaded, step: { ...loaded.step, retry: undefined, repeat: undefined, continueOn } });
  }
  return handlers;
}
