import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import { Failure, messageOf } from './failure.ts';
import type { Json, JsonObject } from './json.ts';
import { compilePattern, type Pattern } from './pattern.ts';

type SchemaDraft = 'draft-07' | '2020-12';

/** Cached instances that only check schemas, since a meta-schema is slow to compile. Each user schema gets its own. */
const metaValidators: Partial<Record<SchemaDraft, Ajv>> = {};

/**
 * Compiles a user's JSON Schema into a function that lists what is wrong with a value, without quoting the value.
 * With `useDefaults`, that function also writes the schema's defaults into the value.
 */
export function compileSchema(schema: JsonObject, options: { useDefaults?: boolean } = {}): (value: Json) => string[] {
  // `$async` is no JSON Schema keyword, but would have ajv answer with a promise, which reads as "valid".
  const { $schema, $async: _, ...rules } = schema;
  let validate: ValidateFunction;
  try {
    const draft = /draft-0\d/.test(String($schema)) ? 'draft-07' : '2020-12';
    metaValidators[draft] ??= validatorFor(draft, {});
    metaValidators[draft].validateSchema(rules, true);
    validate = validatorFor(draft, { validateSchema: false, useDefaults: options.useDefaults }).compile(rules);
  } catch (error) {
    throw new Failure(`invalid JSON Schema: ${messageOf(error)}`);
  }
  return (value) => (validate(value) ? [] : (validate.errors ?? []).map(describe));
}

function validatorFor(draft: SchemaDraft, own: Options): Ajv {
  const options: Options = {
    strict: false,
    logger: false,
    allErrors: true,
    ownProperties: true,
    validateFormats: false,
    code: { regExp: Object.assign((source: string): Pattern => linearPattern(source), { code: 'linearPattern' }) },
    ...own,
  };
  if (draft === 'draft-07') return new (require('ajv') as typeof import('ajv')).Ajv(options);
  return new (require('ajv/dist/2020.js') as typeof import('ajv/dist/2020.js')).Ajv2020(options);
}

/** ajv tells patterns apart by `toString`. */
function linearPattern(source: string): Pattern & { toString(): string } {
  const { RE2JS } = require('re2js') as typeof import('re2js');
  const pattern = compilePattern(RE2JS.translateRegExp(source));
  return { test: (text) => pattern.test(text), toString: () => source };
}

function describe({ instancePath, keyword, message, params }: ErrorObject): string {
  const prefix = instancePath === '' ? '' : `${instancePath.slice(1)}: `;
  if (keyword === 'additionalProperties') return `${prefix}${message} ("${params.additionalProperty}")`;
  if (keyword === 'enum') return `${prefix}${message} ${JSON.stringify(params.allowedValues)}`;
  return `${prefix}${message}`;
}
