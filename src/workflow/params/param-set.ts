import type { JsonObject, Scalar } from '../../values/json.ts';
import type { UnresolvedEntry } from '../../values/scope.ts';
import type { Constraints, FieldType } from '../form.ts';

export interface Param extends Constraints {
  /** `1`, `2` and so on for a param with no name. */
  readonly name: string;
  readonly type: FieldType;
  readonly default?: string;
  /** The default would read as a number or other JSON, but was written as a string. */
  readonly isQuoted?: boolean;
  readonly required: boolean;
  readonly description?: string;
  readonly enum?: readonly Scalar[];
  readonly eval?: string;
}

export interface ParamSet {
  readonly declared: readonly Param[];
  /** Positional values fill typed declarations in order; otherwise they only set `1`, `2` and so on. */
  readonly typed: boolean;
  /** The JSON Schema that the params were written as, which the final values must also pass. */
  readonly schema?: JsonObject;
}

export const noParams: ParamSet = { declared: [], typed: false };

/** A value with no name is positional. */
export interface SuppliedValue {
  readonly name?: string;
  readonly value: string;
}

/** Values from a caller, not yet checked against any declaration. */
export interface SuppliedParams {
  readonly values: readonly SuppliedValue[];
  /** The caller's own text, when that was JSON. */
  readonly json?: string;
  /** The references that a calling step has left in the values as text. */
  readonly unresolved?: readonly UnresolvedEntry[];
}

/** A run's params. They go into the journal, so they are plain JSON. */
export interface BoundParams extends Pick<SuppliedParams, 'unresolved'> {
  readonly values: readonly (readonly [name: string, value: string])[];
  /** The names that the caller supplied, which no dotenv value overrides. */
  readonly supplied?: readonly string[];
  /** `${params}` and `DAG_PARAMS_JSON`. */
  readonly json?: string;
}
