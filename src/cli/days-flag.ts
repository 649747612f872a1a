import { MOST_DAYS } from '../services/runs/spending.ts';
import { Refusal } from '../values/failure.ts';
import type { Invocation } from './invocation.ts';

export function daysFlag({ flags }: Invocation, byDefault: number): number {
  const days = Number(flags.all('days').at(-1) ?? byDefault);
  if (Number.isInteger(days) && days >= 1 && days <= MOST_DAYS) return days;
  throw new Refusal('invalid', `--days must be a whole number from 1 to ${MOST_DAYS}`);
}
