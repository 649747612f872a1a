import { describe, expect, it, vi } from 'vitest';
import { Failure } from '../../values/failure.ts';
import { bindParams } from './bind.ts';
import { read } from './params.fixture.ts';
import { formatParams, paramsFromText } from './supplied.ts';

function settle(yaml, text, evaluate = async () => 'computed') {
  const { set, errors } = read(yaml);
  expect(errors).toEqual([]);
  return bindParams(set, paramsFromText(text), evaluate);
}

const typed =
  '[{name: n, type: integer, minimum: 1}, {name: x, type: number}, {name: b, type: boolean, default: false}]';
const schema = `{type: object, required: [n], properties: {n: {type: integer, multipleOf: 2},
  tags: {type: array, items: {type: string}}, id: {anyOf: [{type: string}, {type: boolean}]}}}`;

describe('settleParams', () => {
  it.each([
    ['null', 'a my-key=1 b __proto__=x', '1=a my-key=1 2=b __proto__=x'],
    ['A=1 B=2', 'B=$HOME B=`id`', 'A=1 B="`id`"'],
    ['A=1', 'x', 'A=1 1=x'],
    ['a b', 'x', '1=x 2=b'],
    ['a b', 'ANY=1', '1=a 2=b ANY=1'],
    ['A=1', 'WEBHOOK_PAYLOAD={}', 'A=1 WEBHOOK_PAYLOAD={}'],
    [typed, '', 'b=false'],
    [typed, '+07 1.50 TRUE', 'n=7 x=1.5 b=true'],
    [typed, 'n=9223372036854775807 x=12345678901234567890', 'n=9223372036854775807 x=12345678901234567890 b=false'],
    ['[{name: s, required: true}]', 's=""', 's=""'],
    ['[{name: s, pattern: b+}, {name: e, type: number, enum: [1, 2.5]}]', 'abc 2.50', 's=abc e=2.5'],
    [schema, '{"n": 2, "tags": ["a"], "id": 12}', 'n=2 tags="[\\"a\\"]" id=12'],
    ['{type: object, properties: {a: {}}, additionalProperties: true}', 'z=1', 'z=1'],
    ['{type: object, properties: {a: {}}, additionalProperties: false}', 'WEBHOOK_HEADERS=1', 'WEBHOOK_HEADERS=1'],
  ])('settles %s given %j', async (yaml, text, expected) => {
    expect(formatParams(await settle(yaml, text))).toBe(expected);
  });

  it.each([
    ['A=1 B=2', 'C=1 constructor=2', 'unknown parameter(s): "C", "constructor"; accepted parameters are: A, B'],
    ['A=1', 'x y', 'too many positional params: expected at most 1, got 2'],
    ['null', '{"PATH=/x:": 1}', 'cannot name a variable'],
    ['[{name: s, required: true}]', '', 'parameter "s" is required'],
    [typed, 'n=abc', 'cannot coerce "abc" to integer'],
    [typed, 'n=9223372036854775808', 'cannot coerce'],
    [typed, 'n=0 b=yes', 'parameter "n" is below minimum 1; parameter "b" is invalid: cannot coerce "yes" to boolean'],
    ['[{name: e, enum: [a, b]}]', 'c', 'must be one of enum values: "a", "b"'],
    [schema, '', 'parameter "n" is required'],
    [schema, 'n=3', 'multiple of 2'],
    [schema, 'n=2 tags=[1]', 'tags'],
    ['[{name: n, type: integer, eval: x, default: 1}]', '', 'eval result is invalid: cannot coerce "computed"'],
  ])('refuses for %s the text %j', async (yaml, text, fragment) => {
    await expect(settle(yaml, text)).rejects.toThrow(fragment);
  });

  it('gives sorted JSON of strings, nothing without values, and JSON from the caller as it was', async () => {
    expect((await settle('z=1 a=2', 'z=3')).json).toBe('{"a":"2","z":"3"}');
    expect(await settle('{a: null}', '')).toEqual({ values: [] });
    expect((await settle('z=1 a=2', '{"z": 1.10}')).json).toBe('{"z": 1.10}');
  });
});

describe('eval', () => {
  const yaml = '[A=1, {name: b, eval: first, default: d}, {name: c, eval: second}, Z=9]';
  const failing = async () => {
    throw new Failure('exit status 3');
  };

  it('sees earlier params only, and does not run for a supplied one', async () => {
    const evaluate = vi.fn(async () => 'C');
    expect(formatParams(await settle(yaml, 'b=B Z=8', evaluate))).toBe('A=1 b=B c=C Z=8');
    expect(evaluate.mock.calls).toEqual([['second', new Map(Object.entries({ A: '1', b: 'B' }))]]);
  });

  it('falls back on the default, and fails without one', async () => {
    expect(formatParams(await settle(yaml, 'c=C', failing))).toBe('A=1 b=d c=C Z=9');
    await expect(settle(yaml, '', failing)).rejects.toThrow('parameter "c" eval failed: exit status 3');
  });

  it('does not run when the caller is at fault', async () => {
    const evaluate = vi.fn();
    await expect(settle(yaml, 'typo=1', evaluate)).rejects.toThrow('unknown parameter(s)');
    expect(evaluate).not.toHaveBeenCalled();
  });

  it('leaves the default, or no value, in a dry run', async () => {
    expect(formatParams(await settle(yaml, '', async () => undefined))).toBe('A=1 b=d Z=9');
  });
});
