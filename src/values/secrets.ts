import { isObject, type Json, type JsonObject } from './json.ts';
import { NeedleSearch } from './needle-search.ts';
import type { Variables } from './scope.ts';
import { applyTransforms, MASK, maskedForms, type SecretForm, secretForms, type Transform } from './secret-forms.ts';

/** Records which secret a mask replaced. Overlapping secrets share one mask, and so one `at`. */
type SecretSpan = {
  /** The mask's offset in the sealed text. */
  at: number;
  secret: string;
  changes?: Transform[];
  /** How many of its leading characters the previous span already covers. */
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

/** Every occurrence in order, except those inside a longer one. */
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

/** Reverses `seal`. A secret that is missing from `secrets` stays masked. */
export function unseal(text: string, spans: readonly SecretSpan[], secrets: Variables): string {
  const originals = new Map<number, string | undefined>();
  for (const { at, secret, changes = [], overlap = 0 } of spans) {
    const before = originals.has(at) ? originals.get(at) : '';
    const value = secrets.get(secret);
    const isKnown = before !== undefined && value !== undefined;
    originals.set(at, isKnown ? before + applyTransforms(value, changes).slice(overlap) : undefined);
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

/** Records where secrets were masked in a JSON value, so that it can be unsealed. */
export type SecretMark = {
  /** The masked keys and the indexes that lead to the value. */
  path: (string | number)[];
  spans: SecretSpan[];
  /** Where the secrets were: in the path's last key, or as a number. By default, in a string. */
  in?: 'key' | 'number';
  /** How many characters were appended to a masked key to make it unique. */
  padding?: number;
};

/** A shorter number that equals a secret is far more likely to be an exit code or a count. */
const SHORTEST_SECRET_NUMBER = 4;

export function maskText(text: string, secrets: Variables): string {
  return seal(text, secrets).text;
}

export function holdsSecret(text: string, secrets: Variables): boolean {
  return secretForms(secrets).some((form) => text.includes(form.text));
}

/** Masks `text`, and returns the secrets' positions separately, so that no text can pose as a secret. */
export function seal(text: string, secrets: Variables): { text: string; spans: SecretSpan[] } {
  return sealForms(text, maskedForms(secrets));
}

/** Seals every string and key, and each number that is a secret. Keys are not searched for secrets shorter than `inKeysFrom`. */
export function sealJson(value: Json, secrets: Variables, inKeysFrom = 0): { value: Json; marks: SecretMark[] } {
  const forms = maskedForms(secrets);
  const keyForms = inKeysFrom > 0 ? forms.filter(({ text }) => text.length >= inKeysFrom) : forms;
  const sealing: Sealing = { forms, keyForms, path: [], marks: [] };
  return { value: sealing.forms.length === 0 ? value : sealValue(value, sealing), marks: sealing.marks };
}

interface Sealing {
  readonly forms: readonly SecretForm[];
  readonly keyForms: readonly SecretForm[];
  readonly path: (string | number)[];
  readonly marks: SecretMark[];
}

function sealValue(value: Json, sealing: Sealing): Json {
  if (Array.isArray(value)) return value.map((item, index) => sealChild(index, item, sealing));
  if (isObject(value)) return sealObject(value, sealing);
  if (typeof value !== 'string' && !isSecretNumber(value, sealing.forms)) return value;
  const { text, spans } = sealForms(String(value), sealing.forms);
  if (spans.length > 0) {
    sealing.marks.push({ path: [...sealing.path], spans, ...(typeof value === 'number' && { in: 'number' }) });
  }
  return text;
}

function isSecretNumber(value: Json, forms: readonly SecretForm[]): boolean {
  if (typeof value !== 'number') return false;
  const text = String(value);
  return text.length >= SHORTEST_SECRET_NUMBER && forms.some((form) => form.text === text);
}

function sealChild(key: string | number, value: Json, sealing: Sealing): Json {
  sealing.path.push(key);
  const sealed = sealValue(value, sealing);
  sealing.path.pop();
  return sealed;
}

function sealObject(object: JsonObject, sealing: Sealing): JsonObject {
  const taken = new Set(Object.keys(object));
  let clashes = 1;
  const entries = Object.entries(object).map(([original, value]): [string, Json] => {
    const { text, spans } = sealForms(original, sealing.keyForms);
    let key = text;
    if (spans.length > 0) {
      while (taken.has(key)) key = `${text}#${++clashes}`;
      taken.add(key);
      sealing.marks.push({ path: [...sealing.path, key], spans, in: 'key', padding: key.length - text.length });
    }
    return [key, sealChild(key, value, sealing)];
  });
  return Object.fromEntries(entries);
}

interface MarkTree {
  readonly children: Map<string | number, MarkTree>;
  key?: SecretMark;
  value?: SecretMark;
}

export function unsealJson(value: Json, marks: readonly SecretMark[], secrets: Variables): Json {
  if (marks.length === 0) return value;
  const root: MarkTree = { children: new Map() };
  for (const mark of marks) {
    let tree = root;
    for (const key of mark.path) {
      const child = tree.children.get(key) ?? { children: new Map() };
      tree.children.set(key, child);
      tree = child;
    }
    tree[mark.in === 'key' ? 'key' : 'value'] = mark;
  }
  return unsealValue(value, root, secrets);
}

function unsealValue(value: Json, tree: MarkTree | undefined, secrets: Variables): Json {
  if (!tree) return value;
  if (Array.isArray(value)) return value.map((item, index) => unsealValue(item, tree.children.get(index), secrets));
  if (isObject(value)) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        const child = tree.children.get(key);
        return [unsealKey(key, child?.key, secrets), unsealValue(item, child, secrets)];
      }),
    );
  }
  if (typeof value !== 'string' || !tree.value) return value;
  const text = unseal(value, tree.value.spans, secrets);
  return tree.value.in === 'number' && String(Number(text)) === text ? Number(text) : text;
}

function unsealKey(key: string, mark: SecretMark | undefined, secrets: Variables): string {
  if (!mark?.spans.every((span) => secrets.has(span.secret))) return key;
  return unseal(key.slice(0, key.length - (mark.padding ?? 0)), mark.spans, secrets);
}
