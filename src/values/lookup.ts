import { select } from './data-path.ts';
import { type ExactJson, exactTextOf, parseExact } from './exact-json.ts';
import { isObject, textOf } from './json.ts';
import { isPositional } from './scan.ts';
import type { LoopItem, Scope, StepValues, Variables } from './scope.ts';

const STEP_PROPERTY = /^\.(stdout|stderr|exit_code|exitCode|outputs|output)(?:$|:(\d+)(?::(\d*))?$|([.[].*))/s;

/** Looks up the values of references, or `undefined` for no value. An instance parses each JSON text only once. */
export class Lookup {
  private readonly parsed = new Map<string, ExactJson | undefined>();

  /** If `host` is given, a bare variable falls back to `scope.inherited` and then to `host`. */
  constructor(
    private readonly scope: Scope,
    private readonly host?: Variables,
  ) {}

  variable(name: string): string | undefined {
    const { params, variables } = this.scope;
    if (isPositional(name)) return params.get(name) ?? variables.get(name);
    return this.host ? this.environment(name) : variables.get(name);
  }

  async scoped(path: readonly string[]): Promise<string | undefined> {
    const { scope } = this;
    const [root, name, field, output = ''] = path;
    if (name === undefined) return scope.paramsJson;
    switch (root) {
      case 'consts':
        return scope.consts.get(name);
      case 'params':
        return scope.params.get(name);
      case 'env':
        return this.environment(name);
      case 'steps':
        return scope.hidesNamedOutputs ? undefined : scope.step?.(name)?.outputs.get(output);
      case 'foreach':
        return scope.item && itemText(scope.item, name, field);
      default: {
        const rest = path.slice(1).join('.');
        // A step may have the id `context`.
        return scope.context.get(rest) ?? this.stepProperty('context', `.${rest}`);
      }
    }
  }

  async dotted(name: string, selector: string): Promise<string | undefined> {
    // Only a run with a workspace has these, so `workspace` stays free as the name of a variable.
    const ofWorkspace = name === 'workspace' ? this.scope.context.get(name + selector) : undefined;
    return ofWorkspace ?? (await this.stepProperty(name, selector)) ?? this.read(this.variable(name), selector);
  }

  private environment(name: string): string | undefined {
    return this.scope.variables.get(name) ?? this.scope.inherited.get(name) ?? this.host?.get(name);
  }

  private async stepProperty(id: string, selector: string): Promise<string | undefined> {
    const [, property, offset, length, path] = STEP_PROPERTY.exec(selector) ?? [];
    const step = property && this.scope.step?.(id);
    const text = step ? propertyText(step, property) : undefined;
    if (path) return this.read(text, path.startsWith('.') ? path : `.${path}`);
    if (text === undefined || offset === undefined) return text;
    return [...text].slice(Number(offset), length ? Number(offset) + Number(length) : undefined).join('');
  }

  private async read(json: string | undefined, path: string): Promise<string | undefined> {
    if (json === undefined) return undefined;
    if (!this.parsed.has(json)) this.parsed.set(json, parseExact(json.trim()));
    const data = this.parsed.get(json);
    if (data === undefined) return undefined;
    const selection = await select(data, path);
    return 'value' in selection ? exactTextOf(selection.value) : undefined;
  }
}

function propertyText(step: StepValues, property: string): string | undefined {
  switch (property) {
    case 'stdout':
      return step.stdoutPath;
    case 'stderr':
      return step.stderrPath;
    case 'output':
      return step.output;
    case 'outputs':
      return step.outputsJson;
    default:
      return step.exitCode?.toString();
  }
}

function itemText(item: LoopItem, name: string, field: string | undefined): string | undefined {
  if (field !== undefined) {
    const { value } = item;
    return name === item.as && isObject(value) && Object.hasOwn(value, field)
      ? textOf(value[field] ?? null)
      : undefined;
  }
  if (name === 'index') return String(item.index);
  if (name === 'key') return item.key;
  return name === item.as ? textOf(item.value) : undefined;
}
