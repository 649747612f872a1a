import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { compileSchema } from '../../values/json-schema.ts';
import { read } from './params.fixture.ts';
import { paramsSchema } from './params-schema.ts';

const files = {
  './p.json': '\uFEFF{"properties": {"size": {"type": "integer", "default": 1, "minimum": 1}, "note": {}}}\r\n',
  'broken.json': '{',
  'list.json': '[]',
};

describe('loadParams', () => {
  it.each([
    ['null', '', false],
    ['a SIZE=3 NOTE="x y" b', '1=a|SIZE=3|NOTE=x y|4=b', false],
    ['\'{"n": 1.10}\'', 'n=1.10', false],
    ['[a, SIZE=3, {NOTE: x y}, 7]', '1=a|SIZE=3|NOTE=x y|4=7', false],
    ['{b: true, a: $(date), c: null, d: [1], constructor: ""}', 'a=$(date)|b=true|c|constructor=|d=[1]', false],
    ['{name: web}', 'name=web', false],
    ['{schema: public}', 'schema=public', false],
    ['{schema: ./p.json, other: 1}', 'other=1|schema=./p.json', false],
    ['{type: object}', 'type=object', false],
    ['[{name: size, type: integer, default: 3}, MODE=a, {name: who, required: true}]', 'size=3|MODE=a|who', true],
    ['[{name: go, type: boolean, default: "TRUE"}]', 'go=true', true],
    ['[{name: id, type: integer, default: "9007199254740993"}]', 'id=9007199254740993', true],
    ['{type: object, properties: {b: {type: integer, default: 2}, a: {type: string}}}', 'b=2|a', true],
    ['{schema: ./p.json}', 'size=1|note', true],
    ['{schema: ./p.json, values: {size: 4, more: x}}', 'size=4|note|more=x', true],
    ['{schema: {properties: {tags: {type: array, default: [a]}}}}', 'tags=["a"]', true],
  ])('reads %s', (yaml, expected, typed) => {
    const { set, errors } = read(yaml, files);
    expect(errors).toEqual([]);
    expect(set.declared.map((p) => (p.default === undefined ? p.name : `${p.name}=${p.default}`)).join('|')).toBe(
      expected,
    );
    expect(set.typed).toBe(typed);
    expect(compileSchema(paramsSchema)(load(yaml))).toEqual([]);
  });

  it('keeps what describes a param', () => {
    const typed = '[{name: s, description: D, required: true, enum: [ab], min_length: 1, max_length: 3, pattern: b}]';
    const schema = `{type: object, required: [s], properties: {s: {description: D, $ref: "#/$defs/s"}},
      $defs: {s: {enum: [ab], minLength: 1, maxLength: 3, pattern: b}}}`;
    for (const yaml of [typed, schema]) {
      expect(read(yaml).set.declared).toEqual([
        {
          name: 's',
          type: 'string',
          description: 'D',
          required: true,
          enum: ['ab'],
          minLength: 1,
          maxLength: 3,
          pattern: 'b',
        },
      ]);
    }
  });

  it.each([
    ['a-b=1', 'invalid parameter value: parameter name "a-b" must match'],
    ['{_a: 1}', 'params._a: invalid parameter value: parameter name "_a" must match'],
    ['[{name: "1", type: string}]', 'parameter name "1" must match'],
    ['[A=1, {name: A, default: x}]', 'params[1]: invalid parameter value: duplicate parameter name "A"'],
    ['A="x', 'is never closed'],
    ['[[a]]', 'invalid parameter value'],
    ['[{size: {type: integer}}]', 'must use object form with name'],
    ['{id: 9007199254740993}', 'put it in quotes'],
    ['[{name: a}]', 'must define at least one field in addition to name'],
    ['[{name: a, type: list}]', 'params[0].type: parameter "a" has unsupported type'],
    ['[{name: a, minLength: 1}]', 'invalid inline param field "minLength"'],
    ['[{name: a, required: "yes"}]', 'required must be a boolean'],
    ['[{name: a, description: [x]}]', 'description must be a string'],
    ['[{name: a, eval: " "}]', 'eval must not be empty'],
    ['[{name: a, eval: 3}]', 'eval must be a string'],
    ['[{name: a, enum: []}]', 'enum must be a non-empty list'],
    ['[{name: a, type: integer, enum: [x]}]', 'enum value x is not of type integer'],
    ['[{name: a, minimum: 1}]', 'minimum requires type integer or number'],
    ['[{name: a, type: integer, pattern: x}]', 'pattern requires type string'],
    ['[{name: a, min_length: 3, max_length: 2}]', 'min_length must be less than or equal to max_length'],
    ['[{name: a, pattern: "("}]', 'invalid pattern'],
    ['[{name: a, default: [x]}]', 'default is invalid'],
    ['[{name: a, type: integer, default: 1.5}]', 'default is invalid'],
    ['[{name: a, enum: [x], default: y}]', 'params[0].default: parameter "a" default must be one of enum values'],
    ['[{name: a, type: integer, minimum: 1, default: 0}]', 'default is below minimum'],
    ['[{name: a, type: number, maximum: 1, default: 1.5}]', 'default exceeds maximum'],
    ['[{name: a, min_length: 2, default: x}]', 'default is shorter than min_length'],
    ['[{name: a, max_length: 1, default: xy}]', 'default is longer than max_length'],
    ['[{name: a, pattern: ^b, default: ab}]', 'default does not match pattern'],
    ['{type: object, properties: [a]}', 'properties must be a map'],
    ['{type: object, properties: {a: {type: text}}}', 'invalid params schema'],
    ['{type: object, properties: {a-b: {type: string}}}', 'parameter name "a-b" must match'],
    ['{schema: "https://example.com/p.json"}', 'params.schema: a params schema given by URL is unsupported'],
    ['{schema: gone.json}', 'gone.json: file not found'],
    ['{schema: broken.json}', 'failed to load params schema broken.json'],
    ['{schema: list.json}', 'must hold a JSON object'],
    ['{schema: 3, values: {}}', 'schema must be the path'],
    ['{schema: ./p.json, values: [1]}', 'values must be a map'],
    ['{schema: ./p.json, values: {size: 0}}', 'params.values.size: parameter "size" default is below minimum'],
  ])('refuses %s', (yaml, fragment) => {
    expect(read(yaml, files).errors).toEqual([expect.stringContaining(fragment)]);
  });
});
