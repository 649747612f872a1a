import type { Scalar } from '../values/json.ts';

export type FieldType = 'string' | 'integer' | 'number' | 'boolean';

export interface FormChoice {
  readonly const: Scalar;
  readonly type?: FieldType;
  readonly title?: string;
  readonly description?: string;
}

/** The limits on the value of a form property or a param. */
export interface Constraints {
  readonly minimum?: number;
  readonly maximum?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly pattern?: string;
}

export interface FormField extends Constraints {
  readonly type: FieldType;
  readonly default?: Scalar;
  readonly title?: string;
  readonly description?: string;
  readonly enum?: readonly Scalar[];
  readonly oneOf?: readonly FormChoice[];
}

/** A flat JSON Schema with its defaults filled in, so that `JSON.stringify` gives what `status` and the API show. */
export interface Form {
  readonly type: 'object';
  readonly title?: string;
  readonly description?: string;
  readonly properties: Readonly<Record<string, FormField>>;
  readonly required?: readonly string[];
  readonly additionalProperties: boolean;
}

/** What a push-back asks for when the workflow gives it no form. */
export const FEEDBACK_FORM: Form = {
  type: 'object',
  properties: { feedback: { type: 'string' } },
  additionalProperties: false,
};
