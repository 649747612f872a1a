import { expect, test } from 'vitest';
import { compileSchema } from './json-schema.ts';

test('lists every fault, and quotes no value', () => {
  const check = compileSchema({
    type: 'object',
    required: ['constructor'],
    additionalProperties: false,
    properties: { a: { pattern: '^a' }, b: { pattern: '^\\u0062' }, c: { enum: [1, 2] } },
  });
  expect(check({ a: 'a', b: 'private', c: 3, d: 1 })).toEqual([
    "must have required property 'constructor'",
    'must NOT have additional properties ("d")',
    'b: must match pattern "^\\u0062"',
    'c: must be equal to one of the allowed values [1,2]',
  ]);
  expect(check({ a: 'a', b: 'b' })).toHaveLength(1);
});

test('fills in defaults only when asked', () => {
  const schema = { properties: { n: { default: 3 } } };
  const [plain, filled] = [{}, {}];
  compileSchema(schema)(plain);
  compileSchema(schema, { useDefaults: true })(filled);
  expect([plain, filled]).toEqual([{}, { n: 3 }]);
});

test.each([
  [{ $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'string' }] }, [1]],
  [{ $schema: 'https://json-schema.org/draft/2020-12/schema', prefixItems: [{ type: 'string' }] }, [1]],
  [{ $async: true, type: 'string' }, 1],
  [{ pattern: '^(a+)+$', format: 'unheard-of', 'x-note': 1 }, `${'a'.repeat(5000)}!`],
])('applies %j', (schema, value) => {
  expect(compileSchema(schema)(value)).toHaveLength(1);
});

test.each([{ type: 'text' }, { pattern: '(' }, { $ref: '#/none' }])('refuses %j', (schema) => {
  expect(() => compileSchema(schema)).toThrow('invalid JSON Schema');
});
