import { Failure } from '../failure.ts';
import type { Value } from './value.ts';

export type Term =
  | { readonly kind: 'literal'; readonly value: Value }
  | { readonly kind: 'dot' }
  | { readonly kind: 'variable' | 'function'; readonly name: string }
  | { readonly kind: 'group'; readonly pipeline: Pipeline };

/** A term and the `.fields` that follow it. */
export interface Operand {
  readonly term: Term;
  readonly fields: readonly string[];
  readonly offset: number;
}

export interface Command {
  readonly head: Operand;
  readonly args: readonly Operand[];
}

export interface Pipeline {
  readonly variables: readonly string[];
  /** `=` rather than `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly Command[];
}

/** An `if` or `with`, or one of the `else if` and `else with` after it. */
export interface Branch {
  readonly pipeline: Pipeline;
  readonly body: Body;
}

export type Statement = { readonly offset: number } & (
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'action'; readonly pipeline: Pipeline }
  | { readonly kind: 'if' | 'with'; readonly branches: readonly Branch[]; readonly otherwise: Body }
  | { readonly kind: 'range'; readonly loop: Branch; readonly otherwise: Body }
  | { readonly kind: 'break' | 'continue' }
  | { readonly kind: 'template'; readonly name: string; readonly pipeline?: Pipeline }
);

export type Body = readonly Statement[];

export interface Template {
  readonly body: Body;
  readonly definitions: ReadonlyMap<string, Body>;
}

/** A failure at an offset in the template's text. */
export class TemplateFailure extends Failure {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

/** Attaches an offset to a failure that has none yet. */
export function withOffset(error: unknown, offset: number, prefix = ''): unknown {
  const isUnplaced = error instanceof Failure && !(error instanceof TemplateFailure);
  return isUnplaced ? new TemplateFailure(prefix + error.message, offset) : error;
}
