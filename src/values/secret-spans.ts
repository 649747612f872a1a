import { NeedleSearch } from './needle-search.ts';
import type { Variables } from './scope.ts';
import { applyChanges, type Change, MASK, type SecretForm } from './secret-forms.ts';

/** Which secret a mask stands for. Secrets that overlap share one mask, and so one `at`. */
export type SecretSpan = {
  /** The mask's offset in the sealed text. */
  at: number;
  secret: string;
  changes?: Change[];
  /** How much of its beginning the span before it already covers. */
  overlap?: number;
};

interface Occurrence {
  readonly start: number;
  readonly end: number;
  readonly form: SecretForm;
}

export function sealForms(text: string, forms: readonly SecretForm[]): { text: string; spans: SecretSpan[] } {
  const spans: SecretSpan[] = [];
  let sealed = '';
  let covered = 0;
  for (const { start, end, form } of occurrences(text, forms)) {
    if (start >= covered) sealed += text.slice(covered, start) + MASK;
    const span: SecretSpan = { at: sealed.length - MASK.length, secret: form.secret };
    if (form.changes.length > 0) span.changes = [...form.changes];
    if (start < covered) span.overlap = covered - start;
    spans.push(span);
    covered = end;
  }
  return { text: sealed + text.slice(covered), spans };
}

/** In order, and without those that lie inside a longer one. */
function occurrences(text: string, forms: readonly SecretForm[]): Occurrence[] {
  const present = forms.filter((form) => text.includes(form.text));
  if (present.length === 0) return [];
  const search = new NeedleSearch(present.map((form) => unitsOf(form.text)));
  const found: Occurrence[] = [];
  let state = search.start;
  for (let end = 1; end <= text.length; end++) {
    state = search.next(state, text.charCodeAt(end - 1));
    if (!state.match) continue;
    const start = end - state.match.length;
    while ((found.at(-1)?.start ?? -1) >= start) found.pop();
    found.push({ start, end, form: present[state.match.needle] as SecretForm });
  }
  return found;
}

function unitsOf(text: string): Uint16Array {
  return new Uint16Array(text.length).map((_, index) => text.charCodeAt(index));
}

export function restoreSpans(text: string, spans: readonly SecretSpan[], secrets: Variables): string {
  const originals = new Map<number, string | undefined>();
  for (const { at, secret, changes = [], overlap = 0 } of spans) {
    const before = originals.has(at) ? originals.get(at) : '';
    const value = secrets.get(secret);
    const isKnown = before !== undefined && value !== undefined;
    originals.set(at, isKnown ? before + applyChanges(value, changes).slice(overlap) : undefined);
  }
  let restored = '';
  let covered = 0;
  for (const [at, original] of originals) {
    if (original === undefined || !text.startsWith(MASK, at)) continue;
    restored += text.slice(covered, at) + original;
    covered = at + MASK.length;
  }
  return restored + text.slice(covered);
}
