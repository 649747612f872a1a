import { CONTEXT_FIELDS } from '../../values/context-fields.ts';
import { isObject } from '../../values/json.ts';
import type { ActionCatalog } from '../action-spec.ts';
import type { ParamSet } from '../params/param-set.ts';
import type { Step } from '../step.ts';

export type NoticeReason =
  | 'namespace_unavailable'
  | 'unknown_step_id'
  | 'self_reference'
  | 'unknown_output_name'
  | 'unknown_const_name'
  | 'unknown_context_field'
  | 'unknown_env_binding';

export interface ReferenceFinding {
  readonly reason?: NoticeReason;
  /** A `defect` can never resolve, and is always shown. The rest may resolve in a run, and are shown on request. */
  readonly class: 'defect' | 'runtime_only';
  readonly detail: string;
}

/** The names that one field can reference, as far as they are known without a run. */
export interface StaticScope {
  readonly catalog: ActionCatalog;
  readonly hasConst: (name: string) => boolean;
  readonly hasVariable: (name: string) => boolean;
  readonly params: ParamSet;
  /** Absent in root fields and handlers. */
  readonly stepById?: (id: string) => Step | undefined;
  readonly self?: Step;
  readonly inLoop?: boolean;
}

/** Why a reference has no value before a run, if it has none. */
export function findingFor(path: readonly string[], scope: StaticScope): ReferenceFinding | undefined {
  const [root, name = ''] = path;
  switch (root) {
    case 'steps':
      return outputFinding(name, path[3] ?? '', scope);
    case 'foreach':
      return scope.inLoop ? undefined : defect('namespace_unavailable', 'foreach values exist only inside a loop');
    case 'consts':
      return scope.hasConst(name) ? undefined : defect('unknown_const_name', `unknown consts.${name} binding`);
    case 'env':
      return scope.hasVariable(name) ? undefined : runtimeOnly('unknown_env_binding', `unknown env.${name} binding`);
    case 'params':
      return paramFinding(name, scope.params);
    case 'context':
      return contextFinding(path.slice(1).join('.'), scope);
    default:
      return undefined;
  }
}

function outputFinding(
  id: string,
  name: string,
  { stepById, self, catalog }: StaticScope,
): ReferenceFinding | undefined {
  if (!stepById) return defect('namespace_unavailable', 'step outputs cannot be read in root fields or handlers');
  const producer = stepById(id);
  if (!producer) return defect('unknown_step_id', `no step has the id "${id}"`);
  if (producer === self) return defect('self_reference', 'a step cannot read its own output');
  const names = outputNamesOf(producer, catalog);
  if (!names || names.includes(name)) return undefined;
  const known = names.length > 0 ? `its outputs are ${names.slice(0, 20).join(', ')}` : 'it has no named outputs';
  return defect('unknown_output_name', `step "${id}" has no output "${name}"; ${known}`);
}

/** Undefined when the names are only known once the step has run. */
export function outputNamesOf({ body, output }: Step, catalog: ActionCatalog): string[] | undefined {
  const { declared, fields, fromStdout, schema } = output;
  if (body.kind === 'child' || (fromStdout && 'spread' in fromStdout)) return undefined;
  if (schema && !fields && (!isObject(schema.properties) || schema.additionalProperties)) return undefined;
  return [
    ...declared.map(({ name }) => name),
    ...(fields?.keys() ?? Object.keys(schema?.properties ?? {})),
    ...(fromStdout?.fields.keys() ?? []),
    ...(body.kind === 'task' ? Object.keys(body.form?.properties ?? {}) : []),
    ...(body.kind === 'action' ? (catalog.get(body.action)?.outputNames?.(body.inputs) ?? []) : []),
  ];
}

function paramFinding(name: string, { declared }: ParamSet): ReferenceFinding | undefined {
  const isKnown = declared.some(
    (param) => (name === '' || param.name === name) && (param.default ?? param.eval) !== undefined,
  );
  if (isKnown) return undefined;
  if (name === '') return runtimeOnly('namespace_unavailable', 'no param has a value yet');
  return runtimeOnly(undefined, `unknown params.${name} binding`);
}

function contextFinding(field: string, { self }: StaticScope): ReferenceFinding | undefined {
  if (!CONTEXT_FIELDS.has(field)) return defect('unknown_context_field', `unknown context field "${field}"`);
  if (field === 'dag.name' || (field === 'step.name' && self) || (field === 'step.id' && self?.id)) return undefined;
  return runtimeOnly('namespace_unavailable', 'it is known only during a run');
}

function defect(reason: NoticeReason, detail: string): ReferenceFinding {
  return { reason, class: 'defect', detail };
}

function runtimeOnly(reason: NoticeReason | undefined, detail: string): ReferenceFinding {
  return { reason, class: 'runtime_only', detail };
}
