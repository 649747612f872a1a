import type { Json, JsonObject } from '../values/json.ts';
import type { ActionCatalog } from './action-spec.ts';
import { OWN_ACTIONS, runInputs } from './shapes/inputs.ts';
import { rootKeysFor } from './shapes/root.ts';
import type { Keys, Shape } from './shapes/shape.ts';
import { oldStepKeys, stepShape } from './shapes/step.ts';

/** The JSON Schema of a workflow document, for editors. Draft 7 is the one that they all read. */
export function workflowSchema(catalog: ActionCatalog): JsonObject {
  const step = { $ref: '#/definitions/step' };
  const stepOrCommand = [{ type: 'string' }, step];
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Reprise workflow',
    ...schemaOf({ kinds: ['object'], keys: rootKeysFor(catalog) }),
    definitions: {
      step: stepSchema(catalog),
      stepEntry: { if: { type: 'object' }, ...thenElse(step, { anyOf: [{ type: 'string' }, groupOf(stepOrCommand)] }) },
    },
  };
}

function groupOf(members: Json[]): JsonObject {
  return { type: 'array', items: { anyOf: members } };
}

function thenElse(consequence: Json, otherwise?: Json): JsonObject {
  return Object.fromEntries([['then', consequence], ...(otherwise ? [['else', otherwise]] : [])]);
}

function stepSchema(catalog: ActionCatalog): JsonObject {
  const inputs = new Map<string, JsonObject>([
    ...Object.entries(OWN_ACTIONS).map(([name, shape]) => [name, schemaOf(shape)] as const),
    ...Array.from(
      catalog.values(),
      (spec) => [spec.name, { description: spec.description, ...spec.inputSchema }] as const,
    ),
  ]);
  const old = Object.fromEntries(Object.keys(oldStepKeys).map((key) => [key, false]));
  const action: JsonObject = { anyOf: [{ enum: [...inputs.keys()] }, { type: 'string' }] };
  const perAction = Array.from(inputs, ([name, schema]) => ({
    if: { required: ['action'], properties: { action: { const: name } } },
    ...thenElse({
      properties: { with: orNull(schema) },
      ...(Array.isArray(schema.required) && schema.required.length > 0 ? { required: ['with'] } : {}),
    }),
  }));
  return {
    ...schemaOf(stepShape),
    allOf: [
      {
        if: { required: ['run'] },
        ...thenElse({ properties: { ...old, action: false, with: orNull(schemaOf(runInputs)) } }),
      },
      { if: { required: ['action'] }, ...thenElse({ properties: { ...old, action } }) },
      ...perAction,
    ],
  };
}

export function schemaOf(shape: Shape): JsonObject {
  const { kinds, choices, empty, keys, items, values } = shape;
  const rules: Record<string, Json | undefined> = {
    description: shape.about,
    type: kinds && (kinds.length === 1 ? kinds[0] : [...kinds]),
    anyOf: choices && [{ enum: [...choices] }, { not: { type: 'string' } }],
    pattern: shape.pattern?.source ?? (empty && kinds?.includes('string') ? '\\S' : undefined),
    minimum: shape.minimum,
    maximum: shape.maximum,
    minItems: empty && kinds?.includes('array') ? 1 : undefined,
    minProperties: empty && kinds?.includes('object') ? 1 : undefined,
    items: items && schemaOf(items),
    additionalProperties: values && schemaOf(values),
    deprecationMessage: shape.advice && `Deprecated; ${shape.advice}.`,
    ...(keys && mapRules(keys)),
    ...shape.schema,
  };
  return Object.fromEntries(Object.entries(rules).filter(([, rule]) => rule !== undefined)) as JsonObject;
}

function mapRules(keys: Keys): Record<string, Json | undefined> {
  const allowed = Object.entries(keys).filter(([, shape]) => !shape.unsupported && shape.kinds?.length !== 0);
  const required = allowed.filter(([, shape]) => shape.missing).map(([key]) => key);
  const properties = allowed.map(([key, shape]) => {
    const schema = schemaOf(shape);
    return [key, shape.refusesNull || shape.missing ? schema : orNull(schema)];
  });
  return {
    properties: Object.fromEntries(properties),
    required: required.length > 0 ? required : undefined,
    additionalProperties: false,
  };
}

/** A key with no value counts as absent. */
function orNull(schema: JsonObject): JsonObject {
  const { type } = schema;
  if (type === undefined) return schema;
  return { ...schema, type: [...new Set([type, 'null'].flat())] };
}
