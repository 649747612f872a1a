import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Failure } from '../../values/failure.ts';
import { parseStrictObject } from './strict-json.ts';

const nested = (depth) => `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
const seeded = { seed: 7, numRuns: 1000 };

describe('parseStrictObject', () => {
  it.each([
    [' {"a": 4.0}\r\n', { a: 4 }],
    ['\uFEFF{}', {}],
    ['{"a":{"a":1},"b":[{"a":1},{"a":2}]}', { a: { a: 1 }, b: [{ a: 1 }, { a: 2 }] }],
    ['{"a":"\\"a\\":","b":1e21}', { a: '"a":', b: 1e21 }],
  ])('reads %j', (text, value) => expect(parseStrictObject(text)).toEqual(value));

  it.each([
    ['', 'exactly one JSON object'],
    ['{} {}', 'exactly one JSON object'],
    ['{"a":1,}', 'exactly one JSON object'],
    ['[]', 'must be a JSON object'],
    ['null', 'must be a JSON object'],
    ['{"a":1,"a":1}', 'duplicate JSON member "a"'],
    ['{"x":[{"a":1,"b":{},"\\u0061":2}]}', 'duplicate JSON member "a"'],
    ['{"a":9007199254740993}', 'too large'],
    ['{"a":[-9.007199254740993e15]}', 'too large'],
    ['{"a":1e999}', 'too large'],
  ])('refuses %j', (text, fragment) => expect(() => parseStrictObject(text)).toThrow(fragment));

  it('stops at a depth of 100', () => {
    expect(parseStrictObject(nested(100))).toHaveProperty('a');
    for (const depth of [101, 200_000]) expect(() => parseStrictObject(nested(depth))).toThrow('maximum depth of 100');
  });

  it('reads a string of millions of escapes', () => {
    expect(parseStrictObject(`{"a":"${'\\n'.repeat(8e6)}"}`).a).toHaveLength(8e6);
  });

  it('agrees with JSON.parse on any object, and finds a name added twice', () => {
    const objects = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 4 }), { minKeys: 1 });
    fc.assert(
      fc.property(objects, fc.nat(2), (object, indent) => {
        const text = JSON.stringify(object, null, indent);
        expect(JSON.stringify(parseStrictObject(text))).toBe(JSON.stringify(object));
        const repeated = `${text.slice(0, -1)},${JSON.stringify(Object.keys(object)[0])}:0}`;
        expect(() => parseStrictObject(repeated)).toThrow('duplicate JSON member');
      }),
      seeded,
    );
  });

  it('gives an object or a Failure for any text', () => {
    const unit = fc.constantFrom('{', '}', '[', ']', '"a"', '"', '\\', ':', ',', '1', '-', 'e', 'null', ' ');
    fc.assert(
      fc.property(fc.string({ unit, maxLength: 8 }), (inner) => {
        const text = `{"a":${inner}}`;
        let value: unknown;
        try {
          value = parseStrictObject(text);
        } catch (error) {
          return error instanceof Failure;
        }
        return JSON.stringify(value) === JSON.stringify(JSON.parse(text));
      }),
      seeded,
    );
  });
});
