import type { Labels } from '../run/placement.ts';
import { isObject } from '../values/json.ts';
import { BadValue, type Validator } from '../values/validator.ts';
import { positiveInteger } from './kinds.ts';

export interface WorkerSettings {
  readonly id?: string;
  readonly labels: Labels;
  readonly maxActiveRuns: number;
  /** Applies to every process of this home, not only workers. */
  readonly filesystem?: string;
  /** 0 disables the health endpoint. */
  readonly healthPort: number;
}

export const labels: Validator<Labels> = {
  schema: { type: ['object', 'string'], additionalProperties: { type: ['string', 'number', 'boolean'] } },
  read(value): Labels {
    const bad = new BadValue('labels in the form key=value,key=value, each key once');
    if (typeof value !== 'string' && !isObject(value)) throw bad;
    const entries =
      typeof value === 'string'
        ? value.split(',').flatMap((pair) => (pair.trim() ? [pair.split(/=(.*)/s, 2).map((part) => part.trim())] : []))
        : Object.entries(value);
    if (entries.some(([key, each]) => !key || each === undefined || typeof each === 'object')) throw bad;
    if (new Set(entries.map(([key]) => key)).size < entries.length) throw bad;
    return Object.fromEntries(entries.map(([key, each]) => [key, String(each)]));
  },
};

export const positive = positiveInteger();
