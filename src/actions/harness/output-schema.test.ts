import { expect, test } from 'vitest';
import { exactJsonText, parseExact } from '../../values/exact-json.ts';
import { fencedJson } from './output-schema.ts';
import { claudeSchema, strictSchema, withoutAddedNulls } from './schema-dialects.ts';

const fence = (text, language = 'json') => `\`\`\`${language}\n${text}\n\`\`\``;

test.each([
  [fence('{"a": 1}'), '{"a": 1}', '{"a": 1}'],
  [`${fence('[1]', '')}\n`.replaceAll('\n', '\r\n'), '[1]', '[1]'],
  [`My verdict:\n\n${fence('{"a": "```"}')}\nThat is all.`, '{"a": "```"}', undefined],
  [`${fence('make test', 'sh')}\n${fence('true', 'JSON')}`, 'true', undefined],
  [`${fence('{"a": 1}')}\nor\n${fence('{"a": 2}')}`, undefined, undefined],
  [`\`\`\`\`md\n${fence('{"a": 1}')}\n\`\`\`\``, undefined, undefined],
  [fence('{"a": 1} {"a": 2}'), undefined, undefined],
  ['```json\n{"a": 1}', undefined, undefined],
  ['I say {"a": 1}', undefined, undefined],
])('the JSON in %j', (reply, whereJsonIsRead, whereTextIsRead) => {
  expect(fencedJson(reply, { schema: {} })).toBe(whereJsonIsRead);
  expect(fencedJson(reply, { fields: new Map([['a', { from: 'stdout', decode: 'json' }]]) })).toBe(whereJsonIsRead);
  expect(fencedJson(reply, { variable: 'REPLY' })).toBe(whereTextIsRead);
});

test('Claude Code gets a schema that it can compile, and no other', () => {
  const schema = { type: 'object', properties: { a: { type: 'string', format: 'email' } } };
  expect(claudeSchema({ $schema: 'https://json-schema.org/draft/2020-12/schema', ...schema })).toEqual(schema);
  for (const unfit of [{ type: 'array' }, { ...schema, 'x-owner': 'me' }, { ...schema, anyOf: [{}] }])
    expect(claudeSchema(unfit)).toBeUndefined();
});

test('strict mode gets closed objects with nullable options, and its answer loses those nulls again', () => {
  const finding = { type: 'object', properties: { line: { type: 'integer' } } };
  const schema = {
    type: 'object',
    required: ['verdict', 'findings'],
    properties: {
      verdict: { enum: ['accept', 'block'] },
      findings: { type: 'array', items: finding, uniqueItems: true },
      note: { type: ['string', 'null'] },
    },
  };
  const optional = (type) => ({ anyOf: [{ type }, { type: 'null' }] });
  expect(strictSchema(schema)).toEqual({
    type: 'object',
    required: ['verdict', 'findings', 'note'],
    additionalProperties: false,
    properties: {
      verdict: { type: 'string', enum: ['accept', 'block'] },
      findings: {
        type: 'array',
        items: {
          ...finding,
          properties: { line: optional('integer') },
          required: ['line'],
          additionalProperties: false,
        },
      },
      note: optional(['string', 'null']),
    },
  });
  const answer = parseExact('{"findings":[{"line":null},{"line":9007199254740993}],"note":null,"verdict":"block"}');
  expect(exactJsonText(withoutAddedNulls(answer, schema))).toBe(
    '{"findings":[{},{"line":9007199254740993}],"note":null,"verdict":"block"}',
  );
});

test.each([
  { type: 'array', items: { type: 'string' } },
  { type: 'object' },
  { type: 'object', required: ['b'], properties: { a: { type: 'string' } } },
  { type: 'object', properties: { a: { $ref: '#/$defs/a' } } },
  { type: 'object', properties: { a: { type: 'array' } } },
])('strict mode cannot say %j', (schema) => {
  expect(strictSchema(schema)).toBeUndefined();
});
