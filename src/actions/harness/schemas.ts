import type { JsonObject } from '../../values/json.ts';

const scalar = { type: ['string', 'number', 'boolean', 'null'] };
const flag = { description: 'Becomes a flag of the CLI.', anyOf: [scalar, { type: 'array', items: scalar }] };
const provider = { type: 'string', description: 'A built-in coding agent, such as claude, or a key of harnesses.' };
const managed = { const: false };
const permission = {
  type: 'string',
  description:
    'deny or allow: the answer when an ACP agent asks for permission. By default allow in a sandbox, else deny.',
};
const fallback = {
  type: 'array',
  description: 'Further providers, each with its own flags, to try in turn after a failure.',
  items: {
    type: 'object',
    required: ['provider'],
    properties: { provider, managed, acp_permission: permission },
    additionalProperties: flag,
  },
};

export const inputSchema: JsonObject = {
  type: 'object',
  required: ['prompt'],
  properties: {
    prompt: { type: 'string' },
    stdin: { type: 'string', description: 'Text that the agent gets besides the prompt.' },
    provider,
    fallback,
    managed,
    acp_permission: permission,
  },
  additionalProperties: flag,
};

export const defaultsSchema: JsonObject = {
  type: 'object',
  description: 'What harness.run steps use for the keys that they leave unset.',
  required: ['provider'],
  properties: { provider, fallback, managed, acp_permission: permission },
  additionalProperties: flag,
};

export const definitionSchema = {
  type: ['object', 'null'],
  anyOf: [{ required: ['binary'] }, { required: ['extends'] }],
  properties: {
    extends: { type: 'string', description: 'The built-in provider that `binary` wraps.' },
    binary: { type: 'string' },
    prefix_args: { type: 'array', items: { type: ['string', 'number', 'boolean'] } },
    protocol: { enum: ['cli', 'acp'] },
    transport: { enum: ['stdio'] },
    prompt_mode: { enum: ['arg', 'flag', 'stdin'] },
    prompt_flag: { type: 'string' },
    prompt_position: { enum: ['before_flags', 'after_flags'] },
    flag_style: { enum: ['gnu_long', 'single_dash'] },
    option_flags: { type: 'object', additionalProperties: { type: 'string' } },
  },
  additionalProperties: false,
} satisfies JsonObject;
