import { parseExact } from './exact-json.ts';
import { Failure } from './failure.ts';
import type { Lookup } from './lookup.ts';
import type { Token } from './scan.ts';
import type { Scope } from './scope.ts';

/**
 * What a field does with a reference that has no value. Each level fails on what the one before does.
 *
 * - `keep`: it stays as written.
 * - `fail`: a scoped reference fails, as does a path into a step or a variable of the workflow. Any other `${a.b}` may
 *   be a piece of somebody's program.
 * - `fail-paths-too`: so does every path, for a field that is only ever compared.
 * - `fail-variables-too`: so does a bare variable.
 */
export type Strictness = 'keep' | 'fail' | 'fail-paths-too' | 'fail-variables-too';

/** An error in the workflow rather than in the step's work, so no retry, repeat or `mark_success` applies. */
export class UnresolvedReference extends Failure {
  constructor(
    readonly reference: string,
    readonly reason: string,
  ) {
    super(`unresolved reference ${reference}: ${reason}`);
  }
}

/** Decides whether a reference with no value is an error in one field, and explains why it has none. */
export class ReferenceCheck {
  constructor(
    private readonly text: string,
    private readonly scope: Scope,
    private readonly lookup: Lookup,
    private readonly strictness: Strictness,
  ) {}

  /** The error for a token that has no value, or `undefined` if the field tolerates that. */
  missing(token: Token): UnresolvedReference | undefined {
    if (token.kind === 'dollar' || !this.isRequired(token)) return undefined;
    return new UnresolvedReference(this.text.slice(token.start, token.end), this.reasonFor(token));
  }

  /** Like `missing`, for the path in `$VAR.a`, where `.a` may just be a file extension. */
  missingPath(token: Token): UnresolvedReference | undefined {
    if (this.strictness === 'keep' || token.kind !== 'variable' || !token.selector) return undefined;
    const written = this.text.slice(token.start, token.end + token.selector.length);
    const data = parseExact(this.lookup.variable(token.name)?.trim() ?? '');
    const isCompared = this.strictness === 'fail-paths-too' && written === this.text.trim();
    const isPath = data instanceof Map || Array.isArray(data) || (isCompared && this.scope.isOutput?.(token.name));
    return isPath ? new UnresolvedReference(written, this.whyNoPath(token.name, token.selector)) : undefined;
  }

  /** The error for a value that contains a reference which an `env` entry or a child's param left unresolved. */
  carried(value: string): UnresolvedReference | undefined {
    if (this.strictness === 'keep') return undefined;
    const [reference, reason] = this.scope.unresolved?.find(([written]) => value.includes(written)) ?? [];
    return reference && reason ? new UnresolvedReference(reference, reason) : undefined;
  }

  private isRequired(token: Token): boolean {
    if (this.strictness === 'keep' || this.strictness === 'fail-variables-too') return this.strictness !== 'keep';
    if (token.kind !== 'dotted') return token.kind === 'scoped';
    const { name, selector } = token;
    return (
      this.strictness === 'fail-paths-too' ||
      this.lookup.variable(name) !== undefined ||
      this.scope.isOutput?.(name) === true ||
      (this.scope.isStep?.(name) === true && STEP_PROPERTY.test(selector)) ||
      /^\.(?:\w+\.)?outputs?\b/.test(selector)
    );
  }

  private reasonFor(token: Exclude<Token, { kind: 'dollar' }>): string {
    if (token.kind === 'scoped') return whyNotInScope(token.path, this.scope);
    return token.kind === 'dotted' ? this.whyNoPath(token.name, token.selector) : whyNoVariable(token.name, this.scope);
  }

  private whyNoPath(name: string, selector: string): string {
    const [, property, path] = STEP_PROPERTY.exec(selector) ?? [];
    const step = property ? this.scope.step?.(name) : undefined;
    if (step) {
      const json = path ? (property === 'output' ? step.output : step.outputsJson) : undefined;
      return json === undefined ? `step "${name}" has no ${property}` : whyNotIn(`the ${property} of "${name}"`, json);
    }
    const value = this.lookup.variable(name);
    if (value !== undefined) return whyNotIn(name, value);
    if (name === 'steps') return 'write ${steps.ID.outputs.NAME}, or ${ID.outputs.NAME.path} for a path into it';
    if (!property) return `no step upstream has set ${name}`;
    return `no step with the id "${name}" has finished upstream; to keep it as text, put a backslash before it`;
  }
}

const STEP_PROPERTY = /^\.(stdout|stderr|exit_code|exitCode|outputs|output)\b([.[])?/;

/** Tells the user how to pass a host variable to steps. */
export function withheldHint(name: string): string {
  return (
    `set on this host but withheld from steps; to pass it, add env: {${name}: "\${${name}}"} at the workflow's root, ` +
    'or list it under env_passthrough in config.yaml'
  );
}

export function whyNotInScope([root, name, , output]: readonly string[], scope: Scope): string {
  if (root === 'consts') return `no const is named "${name}"`;
  if (root === 'env' && name !== undefined) return whyNoVariable(name, scope);
  if (root === 'params' && name !== undefined) {
    return scope.declaredParams.has(name) ? `give the param "${name}" a value` : `no param is named "${name}"`;
  }
  if (root !== 'steps') return 'it has no value here';
  if (!scope.step || scope.hidesNamedOutputs) return 'named outputs cannot be read in root fields or handlers';
  const step = scope.step(name ?? '');
  if (!step) return `no step with the id "${name}" has finished upstream`;
  const published = [...step.outputs.keys()].join(', ') || 'none';
  return `step "${name}" published no output "${output}" (it published: ${published})`;
}

function whyNoVariable(name: string, scope: Scope): string {
  const isWithheld = scope.isOnHost?.(name) && !scope.inherited.has(name);
  return isWithheld ? `${name} is ${withheldHint(name)}` : `no value for the variable ${name} here`;
}

function whyNotIn(holder: string, json: string): string {
  if (json.trim() === '') return `${holder} is empty`;
  return parseExact(json.trim()) === undefined ? `${holder} is not JSON` : `${holder} has nothing at that path`;
}
