import { isObject, type Json, type JsonObject, textOf } from '../values/json.ts';
import { compileSchema } from '../values/json-schema.ts';
import { MAX_TOOL_NAME } from '../workflow/llm/tool-list.ts';
import type { Param, ParamSet, SuppliedParams } from '../workflow/params/param-set.ts';
import { decodeArguments } from './tool-arguments.ts';
import type { Tool } from './transcript.ts';

interface ToolSource {
  readonly name: string;
  readonly description: string;
  readonly params: ParamSet;
  /** The params that the author set. The model neither sees nor changes them. */
  readonly pinned: ReadonlyMap<string, string>;
  /** Descriptions that replace those of the params. */
  readonly descriptions?: ReadonlyMap<string, string>;
}

export interface WorkflowTool {
  readonly tool: Tool;
  /** The child's params for a call's argument text, or the reason to give the model for rejecting the call. */
  paramsFor(argumentText: string): { readonly params: SuppliedParams } | { readonly problem: string };
}

export function workflowTool(source: ToolSource): WorkflowTool {
  const { name, description, pinned } = source;
  const offered = namedParams(source.params).filter((param) => !pinned.has(param.name));
  const parameters = schemaOf(offered, source);
  let validate: ((value: Json) => string[]) | undefined;
  return {
    tool: { name, description, parameters },
    paramsFor(argumentText): ReturnType<WorkflowTool['paramsFor']> {
      const decoded = decodeArguments(argumentText);
      if ('problem' in decoded) return decoded;
      const given = Object.entries(decoded.value).filter(([key]) => !pinned.has(key));
      // A param is also a variable of the child, so an undeclared one could set its PATH.
      const undeclared = given.find(([key]) => !offered.some((param) => param.name === key));
      if (undeclared) return { problem: `tool "${name}" has no input "${undeclared[0]}"` };
      validate ??= compileSchema(parameters);
      const mismatches = validate(Object.fromEntries(given));
      if (mismatches.length > 0) return { problem: `invalid arguments for tool "${name}": ${mismatches.join('; ')}` };
      const texts = given.sort(([a], [b]) => (a < b ? -1 : 1)).map(([key, value]) => [key, textOf(value)] as const);
      return { params: { values: [...pinned, ...texts].map(([key, value]) => ({ name: key, value })) } };
    },
  };
}

/** The params that can be given by name. A bare word in `a b=1` is the name of a required string. */
export function namedParams({ declared }: ParamSet): Param[] {
  const named = declared.flatMap((param): Param[] => {
    if (!/^\d+$/.test(param.name)) return [param];
    const word = param.default ?? '';
    const isNewName = /^[A-Za-z_]\w*$/.test(word) && !declared.some(({ name }) => name === word);
    return isNewName ? [{ name: word, type: 'string', required: true }] : [];
  });
  return [...new Map(named.map((param) => [param.name, param])).values()];
}

/** The name of the tool for an agent DAG's step, given its id or else its name. */
export function stepToolName(label: string, taken: ReadonlySet<string>): string {
  const stem = label.replace(/[^\w-]+/g, '_').replace(/^[_-]+|[_-]+$/g, '') || 'step';
  let name = stem.slice(0, MAX_TOOL_NAME);
  for (let count = 2; taken.has(name); count += 1) {
    const suffix = `_${count}`;
    name = stem.slice(0, MAX_TOOL_NAME - suffix.length) + suffix;
  }
  return name;
}

function schemaOf(offered: readonly Param[], { params, descriptions }: ToolSource): JsonObject {
  const properties = offered.map((param): [string, JsonObject] => {
    const description = descriptions?.get(param.name) ?? param.description ?? `${param.name} parameter`;
    return [param.name, { ...(params.typed ? typedProperty(param) : inferredProperty(param)), description }];
  });
  const required = offered.filter((param) => param.required).map((param) => param.name);
  return { type: 'object', properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) };
}

function typedProperty(param: Param): JsonObject {
  const property: JsonObject = { type: param.type };
  const fallback = param.type === 'string' ? param.default : parseLiteral(param.default);
  if (fallback !== undefined) property.default = fallback;
  if (param.enum) property.enum = [...param.enum];
  for (const key of ['minimum', 'maximum', 'minLength', 'maxLength', 'pattern'] as const) {
    const limit = param[key];
    if (limit !== undefined) property[key] = limit;
  }
  return property;
}

/** Infers the schema of an untyped param from its default. */
function inferredProperty(param: Param): JsonObject {
  const value = param.isQuoted ? param.default : parseLiteral(param.default);
  if (typeof value === 'boolean') return { type: 'boolean', default: value };
  if (typeof value === 'number')
    return { type: /^-?\d+$/.test(param.default ?? '') ? 'integer' : 'number', default: value };
  // Providers refuse an array schema that has no `items`.
  if (Array.isArray(value)) return { type: 'array', items: {}, default: value };
  if (isObject(value)) return { type: 'object', default: value };
  return { type: 'string', ...(param.default !== undefined && { default: param.default }) };
}

function parseLiteral(text: string | undefined): Json | undefined {
  const decoded = decodeArguments(`{"literal":${text}}`);
  return 'value' in decoded ? decoded.value.literal : undefined;
}
