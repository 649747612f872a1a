import type { JsonObject } from '../../values/json.ts';

const text = { type: 'string' };
const length = { type: 'integer', minimum: 0 };
const scalar = { type: ['string', 'number', 'boolean'] };
const type = { enum: ['string', 'integer', 'number', 'boolean'] };

export const choiceKeys: JsonObject = { const: scalar, type, title: text, description: text };

export const fieldKeys: JsonObject = {
  type,
  title: text,
  description: text,
  default: scalar,
  enum: { type: 'array', minItems: 1, uniqueItems: true, items: scalar },
  oneOf: {
    type: 'array',
    minItems: 1,
    items: { type: 'object', required: ['const'], additionalProperties: false, properties: choiceKeys },
  },
  minimum: { type: 'number' },
  maximum: { type: 'number' },
  minLength: length,
  maxLength: length,
  pattern: text,
};

export const formKeys: JsonObject = {
  type: { const: 'object' },
  title: text,
  description: text,
  properties: {
    type: 'object',
    propertyNames: { pattern: '^[A-Za-z][A-Za-z0-9_]*$' },
    additionalProperties: {
      type: 'object',
      additionalProperties: false,
      properties: fieldKeys,
      anyOf: [{ required: ['type'] }, { required: ['enum'] }, { required: ['oneOf'] }],
    },
  },
  required: { type: 'array', uniqueItems: true, items: text },
  additionalProperties: { type: 'boolean', default: false },
};

export const formSchema: JsonObject = {
  description: 'What the person is asked to fill in, as a flat JSON Schema.',
  type: 'object',
  required: ['type'],
  additionalProperties: false,
  properties: formKeys,
};
