import type { Json } from '../../values/json.ts';
import { refuseSplitSecrets } from '../../values/parallel-items.ts';
import { AS_REQUIRED, resolveJson, resolveText } from '../../values/resolve.ts';
import type { StepAttempt } from '../context/step-attempt.ts';

/** The items of `parallel` or `foreach`, which are written as a list, or as text that `split` makes one of. */
export async function resolveItems(
  written: string | readonly Json[],
  split: (text: string) => Json[],
  { work, context }: StepAttempt,
): Promise<Json[]> {
  if (typeof written !== 'string') return resolveJson([...written], context.scope, AS_REQUIRED);
  const text = await resolveText(written, context.scope, AS_REQUIRED);
  const items = split(text);
  refuseSplitSecrets(text, items, work.run.journal.secrets);
  return items;
}
