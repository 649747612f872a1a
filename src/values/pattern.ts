import { Failure, messageOf } from './failure.ts';

export interface Pattern {
  /** Whether the pattern matches anywhere in `text`. */
  test(text: string): boolean;
}

/** Compiles a user's pattern, in RE2 syntax. Matching takes linear time. */
export function compilePattern(source: string): Pattern {
  const { RE2JS } = require('re2js') as typeof import('re2js');
  try {
    return RE2JS.compile(source);
  } catch (error) {
    throw new Failure(`regexp is invalid: ${messageOf(error)}`);
  }
}
