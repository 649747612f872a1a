import type { JsonObject } from '../../values/json.ts';

const text = { type: 'string' };
const length = { type: 'integer', minimum: 0 };
const scalar = { type: ['string', 'number', 'boolean'] };
const defaults = { type: 'object', additionalProperties: { type: ['string', 'number', 'boolean', 'array', 'null'] } };

export const typedParamKeys: JsonObject = {
  name: { type: 'string', pattern: '^[A-Za-z][A-Za-z0-9_]*$' },
  type: { enum: ['string', 'integer', 'number', 'boolean'], default: 'string' },
  default: { type: ['string', 'number', 'boolean', 'null'] },
  required: { type: 'boolean', description: 'A run with no value fails before any step.' },
  description: text,
  enum: { type: 'array', minItems: 1, items: scalar },
  minimum: { type: 'number' },
  maximum: { type: 'number' },
  min_length: length,
  max_length: length,
  pattern: { type: 'string', description: 'An unanchored RE2 pattern.' },
  eval: { type: 'string', minLength: 1, description: 'Computes the value when the caller gives none.' },
};

export const paramsSchema: JsonObject = {
  description: 'The values that a caller may give a run, and their defaults.',
  anyOf: [
    { type: ['string', 'number', 'boolean', 'null'] },
    {
      type: 'array',
      items: {
        anyOf: [
          scalar,
          {
            type: 'object',
            required: ['name'],
            minProperties: 2,
            additionalProperties: false,
            properties: typedParamKeys,
          },
          { ...defaults, not: { required: ['name'] } },
        ],
      },
    },
    {
      type: 'object',
      required: ['type', 'properties'],
      properties: { type: { const: 'object' }, properties: { type: 'object' } },
    },
    {
      type: 'object',
      required: ['schema'],
      additionalProperties: false,
      properties: { schema: { type: ['string', 'object'] }, values: { type: 'object' } },
    },
    defaults,
  ],
};
