import { textOf } from '../../values/json.ts';
import { resolveConsts } from '../../values/references.ts';
import { IDENTIFIER } from '../shapes/shape.ts';
import type { Field } from '../source/field.ts';

export function constEntries(root: Field): [name: string, value: Field][] {
  return root
    .at('consts')
    .items()
    .flatMap((item) => item.entries());
}

export function checkConsts(root: Field): void {
  for (const item of root.at('consts').items()) {
    if (item.entries().length !== 1) item.error('each consts entry must contain exactly one key');
  }
  const names = new Set<string>();
  for (const [name, field] of constEntries(root)) {
    if (!IDENTIFIER.test(name)) field.error(`consts key "${name}" is invalid: it must match ${IDENTIFIER.source}`);
    if (names.has(name)) field.error(`consts key "${name}" is defined more than once`);
    if (typeof field.value === 'number' && !Number.isFinite(field.value)) {
      field.error(`const "${name}" must be a literal string, number, or boolean, and a number must be finite`);
    }
    names.add(name);
  }
}

/** `layers` are the base config and then the document, whose consts read and override those before them. */
export function loadConsts(layers: readonly Field[]): Map<string, string> {
  const consts = new Map<string, string>();
  for (const [name, field] of layers.flatMap(constEntries)) {
    const { value = null } = field;
    const text = typeof value === 'string' ? resolveConsts(value, consts) : textOf(value);
    field.report.spend('consts expansion', text.length, field);
    consts.set(name, text);
  }
  return consts;
}
