import { load } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { compileSchema } from '../../values/json-schema.ts';
import { formSchema } from './form-schema.ts';
import { loadForm } from './load-form.ts';
import { recordingLocation } from './location.fixture.ts';

function read(yaml, path = 'steps[0].with.form') {
  const location = recordingLocation(path);
  return { form: loadForm(load(yaml), location), errors: location.errors };
}

const withProperty = (property) => `{type: object, properties: {p: ${property}}}`;

describe('loadForm', () => {
  it('fills in the root defaults', () => {
    expect(JSON.stringify(read('{type: object}').form)).toBe(
      '{"type":"object","properties":{},"additionalProperties":false}',
    );
  });

  it('puts the type first, then the default, and keeps text literal', () => {
    const yaml =
      '{required: [p], title: "${X}", type: object, properties: {p: {maximum: 9, default: 1, enum: [1, 2]}}}';
    expect(JSON.stringify(read(yaml).form)).toBe(
      '{"type":"object","title":"${X}","properties":{"p":{"type":"integer","default":1,"enum":[1,2],"maximum":9}},"required":["p"],"additionalProperties":false}',
    );
    expect(compileSchema(formSchema)(load(yaml))).toEqual([]);
  });

  it.each([
    ['{enum: [a, b]}', 'string'],
    ['{enum: [1, 2.5]}', 'number'],
    ['{enum: [true]}', 'boolean'],
    ['{oneOf: [{const: 1, title: One}, {const: 2}]}', 'integer'],
    ['{oneOf: [{const: 1, type: number}]}', 'number'],
  ])('infers the type of %s', (property, type) => {
    const { form, errors } = read(withProperty(property));
    expect(errors).toEqual([]);
    expect(form.properties.p.type).toBe(type);
  });

  it('names the feedback form as such', () => {
    expect(read('null', 'steps[1].with.push_back.form').errors[0]).toContain(
      ': with.push_back.form must be an object schema',
    );
  });

  it.each([
    ['null', ': with.form must be an object schema'],
    ['[]', 'form must be an object schema'],
    ['{}', 'form type must be object'],
    ['{type: array}', 'form.type: form type must be object'],
    ['{type: object, anyOf: []}', 'unsupported form schema field "anyOf"'],
    ['{type: object, title: 3}', 'form title must be a string'],
    ['{type: object, properties: []}', 'form properties must be an object'],
    ['{type: object, additionalProperties: {}}', 'form additionalProperties must be a boolean'],
    ['{type: object, properties: {a-b: {type: string}}}', 'form property name "a-b" must match'],
    ['{type: object, properties: {__proto__: {type: string}}}', 'form property name "__proto__" must match'],
    ['{type: object, required: p}', 'form required must be an array'],
    ['{type: object, required: [constructor]}', 'required form property "constructor" is not declared'],
    ['{type: object, required: [p, p], properties: {p: {type: string}}}', 'required form property "p" is duplicated'],
    ...[
      ['string', 'must be an object schema'],
      ['{type: string, format: date}', 'p.format: form property "p" uses unsupported schema field "format"'],
      ['{title: P}', 'must define type, enum, or oneOf'],
      ['{type: array}', 'must be string, integer, number, or boolean'],
      ['{enum: []}', 'enum must be a non-empty array'],
      ['{enum: [[1]]}', 'enum must be a non-empty array'],
      ['{enum: [a, a]}', 'enum contains duplicate value "a"'],
      ['{enum: [a, 1]}', 'values of different types'],
      ['{type: integer, enum: [1.5]}', 'does not match its type'],
      ['{oneOf: []}', 'oneOf must be a non-empty array'],
      ['{oneOf: [a]}', 'must be an object with a const'],
      ['{oneOf: [{title: A}]}', 'must define const'],
      ['{oneOf: [{const: a, x: 1}]}', 'uses unsupported schema field "x"'],
      ['{oneOf: [{const: a, type: integer}]}', 'does not match its type'],
      ['{oneOf: [{const: a}, {const: a}]}', 'oneOf contains duplicate value'],
      ['{type: string, minLength: -1}', 'minLength must be a non-negative integer'],
      ['{type: string, maxLength: 1.5}', 'maxLength must be a non-negative integer'],
      ['{type: number, minimum: low}', 'minimum must be a number'],
      ['{type: number, minimum: 2, maximum: 1}', 'minimum must be less than or equal to maximum'],
      ['{type: string, pattern: "("}', 'invalid pattern'],
      ['{type: string, default: null}', 'default does not match its type'],
      ['{type: integer, default: "3"}', 'default does not match its type'],
      ['{type: integer, default: 3, maximum: 2}', 'p.default: form property "p" default exceeds maximum 2'],
      ['{enum: [a], default: b}', 'default must be one of enum values'],
    ].map(([property, fragment]) => [withProperty(property), fragment]),
  ])('refuses %s', (yaml, fragment) => {
    expect(read(yaml).errors).toEqual([expect.stringContaining(fragment)]);
  });
});
