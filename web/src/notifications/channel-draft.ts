import type { ChannelField } from '../../../src/http/notifications/schemas.ts';

/** What is typed into a channel's form. `null` is a saved secret that is to be removed. */
export type Typed = Readonly<Record<string, string | boolean | null>>;

export function typedFrom(fields: readonly ChannelField[], saved: Readonly<Record<string, unknown>>): Typed {
  const entries = fields.map(({ key, kind }) => {
    const value = saved[key];
    return [key, kind === 'flag' ? value === true : [value ?? []].flat().join(', ')];
  });
  return Object.fromEntries(entries);
}

/** A secret that was left empty is left out, which keeps it. */
export function settingsFrom(fields: readonly ChannelField[], typed: Typed): Record<string, unknown> {
  const given = fields.filter(({ key, secret }) => !secret || typed[key] !== '');
  return Object.fromEntries(given.map((field) => [field.key, valueFrom(field, typed[field.key] ?? '')]));
}

function valueFrom({ kind, label }: ChannelField, typed: string | boolean): unknown {
  if (typeof typed === 'boolean' || kind === 'template') return typed;
  const text = typed.trim();
  if (kind !== 'map' || text === '') return text;
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = /^\s*([^:\s]+)\s*:(.*)$/.exec(line) ?? [];
      if (!name) throw new Error(`${label}: write each line as Name: value`);
      return [name, value?.trim()];
    }),
  );
}
