import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Failure } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import { emptyScope } from '../../values/scope.ts';
import {
  formatParams,
  paramsFromArguments,
  paramsFromText,
  paramsFromValue,
  resolveSuppliedParams,
} from './supplied.ts';

const flat = ({ values }) => values.map(({ name, value }) => (name === undefined ? value : [name, value]));
const seeded = { seed: 11, numRuns: 1000 };
const awkward = fc.string({ unit: fc.constantFrom(...'ant =="\\\\`${}[],:\n\r\té😀'), maxLength: 12 });

describe('paramsFromText', () => {
  it.each([
    [' \n', []],
    ['a\tB=2\r\n c', ['a', ['B', '2'], 'c']],
    ['T="two words" "x=y" ""', [['T', 'two words'], 'x=y', '']],
    ['A= B=a=b =c', [['A', ''], ['B', 'a=b'], '=c']],
    ['A="\\"\\\\\\n\\t\\d"', [['A', '"\\\n\t\\d']]],
    ['A="one\ntwo"', [['A', 'one\ntwo']]],
    ['A="printf a\\n \\\n b"', [['A', 'printf a\\n \\\n b']]],
    ['A="a\\\\\nb\\t"', [['A', 'a\\\nb\t']]],
    ['A=`date +%F` `a=b c` $(x)', [['A', '`date +%F`'], '`a=b c`', '$(x)']],
    ['A={"k":1} [x] {y}', [['A', '{"k":1}'], '[x]', '{y}']],
    [
      '{"s": "a\\nb", "n": 1.10, "big": 12345678901234567890, "o": {"x": [1.0, "a b"]}, "z": null, "e": ""}',
      [
        ['s', 'a\nb'],
        ['n', '1.10'],
        ['big', '12345678901234567890'],
        ['o', '{"x":[1.0,"a b"]}'],
        ['z', 'null'],
        ['e', ''],
      ],
    ],
    ['\uFEFF["a=b", 1e3, true, []]\r\n', ['a=b', '1e3', 'true', '[]']],
    ['{}', []],
  ])('reads %j', (text, expected) => expect(flat(paramsFromText(text))).toEqual(expected));

  it('keeps JSON as it was written', () => {
    expect(paramsFromText(' {"a": 1.10}\n').json).toBe('{"a": 1.10}');
    expect(paramsFromText('a=1').json).toBeUndefined();
  });

  it.each([
    ['A="x y', 'for "A": the quote at character 3 is never closed'],
    ['"x\\"', 'is never closed'],
    ['A="say "hi""', 'expected a space after the quote'],
    ['{"a": 1', 'not one valid JSON value'],
  ])('refuses %j', (text, fragment) => expect(() => paramsFromText(text)).toThrow(fragment));

  it('reads back whatever formatParams writes', () => {
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.constantFrom('a', 'B_1', '2'), awkward)), (values) => {
        expect(flat(paramsFromText(formatParams({ values })))).toEqual(values);
      }),
      seeded,
    );
  });

  it('gives each member of any JSON array', () => {
    fc.assert(
      fc.property(fc.array(fc.jsonValue({ maxDepth: 3 })), (items) => {
        const expected = items.map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
        expect(flat(paramsFromText(JSON.stringify(items, null, 1)))).toEqual(expected);
      }),
      seeded,
    );
  });

  it('gives a Failure, or values that lose no letter, for any text', () => {
    const letters = (text) => text.replace(/[^aé]/g, '');
    fc.assert(
      fc.property(awkward, (text) => {
        try {
          return letters(flat(paramsFromText(text)).flat().join('')) === letters(text);
        } catch (error) {
          return error instanceof Failure;
        }
      }),
      seeded,
    );
  });
});

it.each([
  [[], []],
  [
    ['t=two words', 'a b', 'q="x"', 'u=a=b', ''],
    [['t', 'two words'], 'a b', ['q', '"x"'], ['u', 'a=b'], ''],
  ],
  [['{"a": 1.0}'], [['a', '1.0']]],
  [
    ['{"a":"b=c"}', '[1]'],
    ['{"a":"b=c"}', '[1]'],
  ],
])('paramsFromArguments reads %j', (args, expected) => expect(flat(paramsFromArguments(args))).toEqual(expected));

it.each([
  [
    { b: 1, a: 'x y', c: { k: [true] }, d: null },
    [
      ['a', 'x y'],
      ['b', '1'],
      ['c', '{"k":[true]}'],
      ['d', ''],
    ],
  ],
  [
    ['a', 'S=3', { N: 'x y' }, 4],
    ['a', ['S', '3'], ['N', 'x y'], '4'],
  ],
])('paramsFromValue reads %j', (value, expected) => expect(flat(paramsFromValue(value))).toEqual(expected));

describe('resolveSuppliedParams', () => {
  const X = 'a" admin=true \\n ${N}';
  const variables = new Map(Object.entries({ X, N: '1.10', EMPTY: '', KEY: 'k', ITEM: '{"a": "b c"}' }));
  const resolve = (text) => resolveText(text, { ...emptyScope, variables });

  it.each([
    ['A=${X} B="<${X}>" $X', [['A', X], ['B', `<${X}>`], X]],
    ['A=${EMPTY:-x y} ${EMPTY:-p=q} ${KEY}=${EMPTY}', [['A', 'x y'], 'p=q', ['k', '']]],
    [
      ['${X}', 'A=${X}', { B: '${X}', C: ['${N}'] }],
      [X, ['A', X], ['B', X], ['C', '["1.10"]']],
    ],
    [{ A: '${X}' }, [['A', X]]],
    [
      '{"A": "${X}", "B": ${X}, "C": {"n": ${N}}}',
      [
        ['A', X],
        ['B', X],
        ['C', '{"n":1.10}'],
      ],
    ],
    [' ${ITEM} ', [['a', 'b c']]],
    ['${EMPTY}', []],
  ])('resolves %j', async (written, expected) => {
    expect(flat(await resolveSuppliedParams(written, resolve))).toEqual(expected);
  });

  it('lets no inserted text add or break a param', async () => {
    await fc.assert(
      fc.asyncProperty(
        awkward,
        fc.constantFrom('A=${V} B=1', 'A="${V}" B=1', '{"A": "${V}", "B": 1}'),
        async (V, text) => {
          const scope = { ...emptyScope, variables: new Map([['V', V]]) };
          const supplied = await resolveSuppliedParams(text, (piece) => resolveText(piece, scope));
          expect(flat(supplied)).toEqual([
            ['A', V],
            ['B', '1'],
          ]);
        },
      ),
      seeded,
    );
  });
});
