import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactJsonText, parseExact, parseJson } from './exact-json.ts';
import { canonicalJson, plainDecimal, textOf } from './json.ts';

test.each([
  ['a "b"', 'a "b"'],
  [true, 'true'],
  [null, 'null'],
  [1e21, '1000000000000000000000'],
  [-1.5e-7, '-0.00000015'],
  [{ b: [1, 'x'], 10: 1, 9: 1, a: {} }, '{"10":1,"9":1,"a":{},"b":[1,"x"]}'],
])('textOf(%j)', (value, text) => {
  expect(textOf(value)).toBe(text);
});

test.each([
  ['100', '100'],
  ['-0.0', '0'],
  ['012.3400e1', '123.4'],
  ['1e999999999', '1e999999999'],
])('plainDecimal(%s)', (written, plain) => {
  expect(plainDecimal(written)).toBe(plain);
});

test('parseExact reads what JSON.parse reads', () => {
  fc.assert(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(2), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(exactJsonText(parseExact(text) ?? null)).toBe(canonicalJson(JSON.parse(text)));
    }),
    { seed: 5, numRuns: 300 },
  );
});

test('parseJson gives the digits of an integer that a double would round', () => {
  expect(parseJson('[9007199254740993, 9007199254740992, 0.10000000000000001]')).toEqual([
    '9007199254740993',
    2 ** 53,
    0.1,
  ]);
  expect(parseJson('[1,]')).toBeUndefined();
});
