import * as z from 'zod';
import { Failure } from '../../values/failure.ts';

/** Its code depends on whether the query came as a field or inside a URI. */
export class BadQuery extends Failure {}

export function whole(least: number, most = 2 ** 40): z.ZodType<number, string> {
  return z.string().regex(/^\d+$/, 'expected a whole number').transform(Number).pipe(z.number().min(least).max(most));
}

/** Only `status` may be repeated, which reads as a list with commas. */
export function parseQuery<Schema extends z.ZodObject>(schema: Schema, text = ''): z.infer<Schema> {
  if (text.startsWith('?')) throw new BadQuery('Write the query without a leading "?".');
  const given = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(text)) {
    const known = Object.keys(schema.shape);
    if (!known.includes(name)) throw new BadQuery(`Unknown query parameter "${name}"; use ${known.join(', ')}.`);
    if (!value.trim()) throw new BadQuery(`The query parameter ${name} is empty.`);
    if (given.has(name) && name !== 'status') throw new BadQuery(`The query parameter ${name} is repeated.`);
    given.set(name, given.has(name) ? `${given.get(name)},${value}` : value);
  }
  const result = schema.safeParse(Object.fromEntries(given));
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => [...path, message].join(': '));
  throw new BadQuery(`Invalid query: ${faults.join('; ')}.`);
}
