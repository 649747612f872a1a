import { isObject, type Json, type JsonObject } from './json.ts';
import type { Variables } from './scope.ts';
import { MASK, type SecretForm, secretForms } from './secret-forms.ts';
import { restoreSpans, type SecretSpan, sealForms } from './secret-spans.ts';

export { MASK, type SecretSpan };

/** Where in a sealed JSON value some secrets stood. */
export type SecretMark = {
  /** The keys, as sealed, and indexes that lead there. */
  path: (string | number)[];
  spans: SecretSpan[];
  /** They stood in the path's last key, or were a number. By default they stood in a string. */
  in?: 'key' | 'number';
  /** How many characters were added to a sealed key to keep it apart from its neighbours. */
  padding?: number;
};

/** A shorter number that equals a secret is far more likely to be an exit code or a count. */
const SHORTEST_SECRET_NUMBER = 4;

export function maskText(text: string, secrets: Variables): string {
  return seal(text, secrets).text;
}

/** Masks `text`, and says apart from it which secret stood where, so that no text can pose as a secret. */
export function seal(text: string, secrets: Variables): { text: string; spans: SecretSpan[] } {
  return sealForms(text, secretForms(secrets));
}

/** A secret that is missing from `secrets` stays masked. */
export function unseal(text: string, spans: readonly SecretSpan[], secrets: Variables): string {
  return restoreSpans(text, spans, secrets);
}

/** Seals every string and key, and each number that is a secret. Keys are not searched for secrets shorter than `inKeysFrom`. */
export function sealJson(value: Json, secrets: Variables, inKeysFrom = 0): { value: Json; marks: SecretMark[] } {
  const forms = secretForms(secrets);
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
