import * as z from 'zod';
import { count, jsonObject, scalar, strings } from './common.ts';

const fieldType = z.enum(['string', 'integer', 'number', 'boolean']);
const titled = { title: z.string().optional(), description: z.string().optional() };
const constraints = {
  enum: z.array(scalar).readonly().optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  minLength: count.optional(),
  maxLength: count.optional(),
  pattern: z.string().optional(),
};

const formField = z.object({
  type: fieldType,
  default: scalar.optional(),
  ...titled,
  ...constraints,
  oneOf: z
    .array(z.object({ const: scalar, type: fieldType.optional(), ...titled }))
    .readonly()
    .optional(),
});

export const form = z
  .object({
    type: z.literal('object'),
    ...titled,
    properties: z.record(z.string(), formField),
    required: strings.readonly().optional(),
    additionalProperties: z.boolean(),
  })
  .meta({ id: 'Form' });
export type Form = z.infer<typeof form>;

export const paramDef = z
  .object({
    name: z.string().describe('`1`, `2` and so on for a positional param.'),
    type: fieldType,
    default: scalar.optional(),
    required: z.boolean(),
    description: z.string().optional(),
    computed: z.boolean().optional().describe('The workflow works out the value when none is given.'),
    ...constraints,
  })
  .meta({ id: 'ParamDef' });
export type ParamDef = z.infer<typeof paramDef>;

export const condition = z
  .object({ condition: z.string(), expected: z.string().optional(), negate: z.boolean().optional() })
  .meta({ id: 'Condition' });
export type Condition = z.infer<typeof condition>;

const quantity = z.union([z.number(), z.string()]);

export const step = z
  .object({
    name: z.string(),
    id: z.string().optional(),
    kind: z.enum(['run', 'exec', 'action', 'router', 'task', 'child', 'foreach', 'director']),
    description: z.string().optional(),
    depends: strings.describe('Every edge by step name: written, chained, routed and inferred.'),
    dir: z.string().optional(),
    commands: z.array(z.object({ command: z.string(), args: strings.optional() })).optional(),
    script: z.string().optional(),
    output: z.string().optional(),
    outputs: z.array(z.object({ name: z.string(), type: z.string().optional() })).optional(),
    call: z.string().optional(),
    params: z.string().optional(),
    timeoutSec: z.number().optional(),
    preconditions: z.array(condition),
    repeatPolicy: z
      .object({
        repeat: z.enum(['while', 'until']),
        interval: quantity,
        limit: quantity.optional(),
        backoff: z.number(),
        maxIntervalSec: quantity.optional(),
        condition: condition.optional(),
        exitCode: z.array(count),
      })
      .optional()
      .describe('The step loops back to itself.'),
    retryPolicy: z.object({ limit: quantity, interval: quantity }).optional(),
    executorConfig: z.object({ type: z.string(), config: jsonObject }).optional(),
    action: z.string().optional().describe('Such as `harness.run`.'),
    routes: z.array(z.object({ pattern: z.string(), targets: strings })).optional(),
    loopSteps: z
      .array(z.object({ name: z.string(), depends: strings }))
      .optional()
      .describe('The body of a `foreach`.'),
    rewindTo: z.string().optional().describe('The name of the step that a push-back of this one goes back to.'),
    approval: z.object({ prompt: z.string(), input: strings, required: strings, rewindTo: z.string() }).optional(),
    humanTask: z
      .object({
        prompt: z.string(),
        form: form.optional(),
        artifacts: strings,
        pushBack: z.object({ rewindTo: z.string(), form: form.optional() }).optional(),
      })
      .optional(),
  })
  .meta({ id: 'Step' });
export type Step = z.infer<typeof step>;
