import { expect, test } from 'vitest';
import * as z from 'zod';
import { describeIssue } from './schema-errors.ts';

test.each([
  [z.string(), undefined, 'is required'],
  [z.string().trim().min(1), '  ', 'must not be empty'],
  [z.string().max(3), 'four', 'must have at most 3 characters'],
  [z.int(), 1.5, 'must be a whole number'],
  [z.number().positive(), 0, 'must be more than 0'],
  [z.enum(['a', 'b']), 'c', 'must be one of a, b'],
  [z.strictObject({}), { euros: 1 }, 'has no field euros'],
  [z.string().regex(/^\d+$/), 'x', 'is not valid'],
  [z.literal('', 'has words of its own'), 'x', 'has words of its own'],
])('a fault is told in plain words (%#)', (schema, value, message) => {
  expect(schema.safeParse(value, { error: describeIssue }).error.issues[0].message).toBe(message);
});
