import { BadValue, type Kind } from '../settings/kinds.ts';
import { Failure } from '../values/failure.ts';
import type { Flags } from './parse/flags.ts';

/** A flag that is read as a setting is. The values of a repeated one are joined with commas. */
export function flagAs<T>(flags: Flags, name: string, kind: Kind<T>): T | undefined {
  if (!flags.has(name)) return undefined;
  try {
    return kind.read(flags.all(name).join(','));
  } catch (error) {
    throw error instanceof BadValue ? new Failure(`--${name} ${error.message}`) : error;
  }
}
