import { isObject } from '../../values/json.ts';
import { HANDLER_NAMES } from '../shapes/root.ts';
import { expandStep } from '../steps/expand-step.ts';
import { checkId } from '../steps/graph/step-index.ts';
import type { LoadContext, LoadedStep } from '../steps/load-context.ts';
import { loadStep } from '../steps/load-step.ts';
import type { HandlerKind } from '../workflow.ts';

export function loadHandlers(context: LoadContext): Map<HandlerKind, LoadedStep> {
  const handlers = new Map<HandlerKind, LoadedStep>();
  for (const handlerKind of Object.keys(HANDLER_NAMES) as HandlerKind[]) {
    const field = context.root.get('handler_on')?.get(handlerKind);
    if (!field) continue;
    const inHandler = { ...context, handlerKind };
    const expanded = expandStep(isObject(field.value) ? field : field.withValue(null), 0, inHandler);
    const loaded = loadStep(expanded, HANDLER_NAMES[handlerKind], inHandler, () => false);
    if (loaded.step.id) checkId(loaded.step.id, field.at('id'));
    // These three are accepted on a handler and have no effect there.
    const continueOn = { failure: false, skipped: false, exitCodes: [], output: [], markSuccess: false };
    handlers.set(handlerKind, { ...loaded, step: { ...loaded.step, retry: undefined, repeat: undefined, continueOn } });
  }
  return handlers;
}
