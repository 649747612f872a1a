import { describe, expect, it } from 'vitest';
import { answerOutputs, canonicalAnswer } from './answer.ts';

const formOf = (properties, rest = {}) => ({ type: 'object', properties, additionalProperties: false, ...rest });
const pairs = (values) => ({ pairs: new Map(Object.entries(values)) });

describe('canonicalAnswer', () => {
  it.each([
    ['integer', ' +007 ', 7],
    ['integer', '-0', 0],
    ['integer', '9007199254740991', 9007199254740991],
    ['number', ' 1.50 ', 1.5],
    ['number', '1e3', 1000],
    ['number', '100000000000000000000', 1e20],
    ['boolean', 'TRUE', true],
    ['boolean', 'False', false],
    ['string', ' a,b ', ' a,b '],
  ])('coerces the %s %j', (type, text, value) => {
    expect(canonicalAnswer(formOf({ p: { type } }), pairs({ p: text }))).toEqual({ p: value });
  });

  it.each([
    ['integer', '4.0'],
    ['integer', '0x10'],
    ['integer', ''],
    ['integer', '9223372036854775808'],
    ['number', 'NaN'],
    ['number', 'Infinity'],
    ['number', '1e999'],
    ['number', '1,5'],
    ['number', '9007199254740993.0'],
    ['boolean', ' true'],
    ['boolean', '1'],
  ])('cannot coerce to %s the text %j', (type, text) => {
    expect(() => canonicalAnswer(formOf({ p: { type } }), pairs({ p: text }))).toThrow(
      `p: cannot coerce "${text}" to ${type}`,
    );
  });

  it.each(['integer', 'number'])('never rounds a large %s', (type) => {
    expect(() => canonicalAnswer(formOf({ p: { type } }), pairs({ p: '9007199254740993' }))).toThrow('p: is too large');
  });

  it.each([
    [{ type: 'integer' }, '3', 'expected integer, got string'],
    [{ type: 'integer' }, 1.5, 'expected integer, got 1.5'],
    [{ type: 'integer' }, 2 ** 53, 'too large'],
    [{ type: 'string', default: 'x' }, null, 'expected string, got null'],
    [{ type: 'string', enum: ['a'] }, 'b', 'enum values: "a"'],
    [{ type: 'string', oneOf: [{ const: 'a' }] }, 'b', 'oneOf'],
    [{ type: 'number', minimum: 1 }, 0.5, 'minimum 1'],
    [{ type: 'number', maximum: 1 }, 1.5, 'maximum 1'],
    [{ type: 'string', minLength: 2 }, '😀', 'minLength 2'],
    [{ type: 'string', maxLength: 1 }, 'ab', 'maxLength 1'],
    [{ type: 'string', pattern: '^a' }, 'ba', 'pattern ^a'],
  ])('holds %j against %j', (field, value, fragment) => {
    const answer = () => canonicalAnswer(formOf({ p: field }), { json: { p: value } });
    expect(answer).toThrow(/^p: /);
    expect(answer).toThrow(fragment);
  });

  it('fills defaults, leaves optional properties out, and sorts keys', () => {
    const form = formOf(
      { z: { type: 'string' }, constructor: { type: 'string' }, a: { type: 'integer', default: 1, minimum: 1 } },
      { required: ['a', 'z'] },
    );
    expect(JSON.stringify(canonicalAnswer(form, pairs({ z: '' })))).toBe('{"a":1,"z":""}');
  });

  it('reports every fault at once', () => {
    const form = formOf({ a: { type: 'string' }, b: { type: 'boolean' } }, { required: ['a'] });
    expect(() => canonicalAnswer(form, pairs({ b: 'maybe', toString: 'x' }))).toThrow(
      /a: required .*; b: cannot coerce .*; unexpected additional properties \["toString"\]/,
    );
  });

  it('keeps undeclared keys when the form is open', () => {
    const form = formOf({}, { additionalProperties: true });
    const json = JSON.parse('{"x": {"b": 1, "a": [null]}, "__proto__": 2}');
    expect(JSON.stringify(canonicalAnswer(form, { json }))).toBe('{"__proto__":2,"x":{"a":[null],"b":1}}');
    expect(canonicalAnswer(form, pairs({ n: '3' }))).toEqual({ n: '3' });
  });

  it('takes only an empty answer when there is no form', () => {
    expect(canonicalAnswer(undefined, { json: {} })).toEqual({});
    expect(() => canonicalAnswer(undefined, pairs({ a: '' }))).toThrow('does not accept input');
  });
});

describe('answerOutputs', () => {
  it('publishes declared properties only, and an unanswered one as empty', () => {
    const form = formOf({
      note: { type: 'string' },
      size: { type: 'integer' },
      ok: { type: 'boolean' },
      constructor: { type: 'number' },
    });
    expect(answerOutputs(form, { note: 'a "b"', size: 0, ok: false, extra: 1 })).toEqual({
      outputs: { note: 'a "b"', size: '0', ok: 'false', constructor: '' },
      jsonOutputs: ['size', 'ok'],
    });
  });
});
