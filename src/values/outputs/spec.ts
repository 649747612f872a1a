import type { Json, JsonObject } from '../json.ts';

/** One entry of a step's `outputs` list, to be written to `DAGU_OUTPUT_FILE`. */
export interface DeclaredOutput {
  readonly name: string;
  readonly type: 'string' | 'json';
}

export interface Decoding {
  readonly decode: 'text' | 'json' | 'yaml';
  /** A jq path into the decoded value. */
  readonly select?: string;
}

export type OutputSource =
  | { readonly from: 'literal'; readonly value: Json }
  | ({ readonly from: 'stdout' | 'stderr' } & Decoding)
  | ({ readonly from: 'file'; readonly path: string } & Decoding);

export type OutputFields = ReadonlyMap<string, OutputSource>;

/** `stdout.outputs`: named fields, or every key of one decoded object. */
export type StdoutOutputs = { readonly fields: OutputFields } | { readonly spread: Decoding };

export interface OutputSpec {
  /** `output: VAR`. */
  readonly variable?: string;
  /** Map-form `output`. */
  readonly fields?: OutputFields;
  readonly declared: readonly DeclaredOutput[];
  readonly fromStdout?: StdoutOutputs;
  readonly schema?: JsonObject;
}

/** What an attempt published. It goes into the journal, so it is plain JSON. */
export interface Published {
  /** Variables for the steps downstream: `output: VAR`, or the inputs of an approval. */
  readonly variables?: Readonly<Record<string, string>>;
  /** `${id.output}`. */
  readonly output?: string;
  readonly outputs?: Readonly<Record<string, string>>;
  /** The named outputs whose text is JSON; the others are strings. */
  readonly jsonOutputs?: readonly string[];
  /** The named outputs that are also outputs of the run, which a parent sees. */
  readonly exported?: readonly string[];
  /** `${id.outputs}` where it is not the object of the named outputs: the array of a `parallel` step. */
  readonly outputsJson?: string;
}
