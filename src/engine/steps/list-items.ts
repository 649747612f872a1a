import type { Json } from '../../values/json.ts';
import { resolveJson, resolveText } from '../../values/resolve.ts';
import { refuseSplitSecrets } from '../../values/split-secrets.ts';
import type { StepAttempt } from './body.ts';

/** The items of `parallel` or `foreach`, which are written as a list, or as text that `split` makes one of. */
export async function resolveItems(
  written: string | readonly Json[],
  split: (text: string) => Json[],
  { work, place }: StepAttempt,
): Promise<Json[]> {
  if (typeof written !== 'string') return resolveJson([...written], place.scope);
  const text = await resolveText(written, place.scope);
  const items = split(text);
  refuseSplitSecrets(text, items, work.run.journal.secrets);
  return items;
}
