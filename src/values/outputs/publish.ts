import { type ExactJson, exactJsonText, exactTextOf, fromJson, parseExact, parseJson } from '../exact-json.ts';
import { Failure } from '../failure.ts';
import type { JsonObject } from '../json.ts';
import { compileSchema } from '../json-schema.ts';
import type { StepValues } from '../scope.ts';
import { decode, type OutputSources, readFields } from './decode.ts';
import { parseOutputFile } from './output-file.ts';
import type { OutputSpec, Published, StdoutOutputs } from './spec.ts';

/** The streams whose whole text `publishOutputs` needs. */
export function capturedStreams(spec: OutputSpec): { stdout: boolean; stderr: boolean } {
  const { fields, fromStdout, variable, schema } = spec;
  const named = fromStdout && 'fields' in fromStdout ? fromStdout.fields.values() : [];
  const read = new Set([...(fields?.values() ?? []), ...named].map((source) => source.from));
  const readsAll =
    variable !== undefined || schema !== undefined || (fromStdout !== undefined && 'spread' in fromStdout);
  return { stdout: readsAll || read.has('stdout'), stderr: read.has('stderr') };
}

/** Computes the outputs of an attempt that succeeded. Throws a `Failure`, which fails the attempt, if one is bad. */
export async function publishOutputs(spec: OutputSpec, sources: OutputSources): Promise<Published> {
  const parts = [publishAfterFailure(spec, sources.stdout)];
  if (spec.schema) {
    const document = checkedStdout(sources.stdout, spec.schema);
    if (!spec.fields) parts.push(publishDocument(document, false));
  }
  if (spec.fields) parts.push(publishDocument(await readFields(spec.fields, sources, 'output'), true));
  if (spec.fromStdout) parts.push(publishNamed(await readStdoutOutputs(spec.fromStdout, sources), true));
  const written = parseOutputFile(sources.outputFile, spec.declared);
  const jsonOutputs = spec.declared.filter(({ type }) => type === 'json').map(({ name }) => name);
  return mergePublished(...parts, { outputs: Object.fromEntries(written), jsonOutputs });
}

/** `output: VAR` is set however the attempt ends. */
export function publishAfterFailure(spec: OutputSpec, stdout: string): Published {
  if (spec.variable === undefined) return {};
  const text = stdout.trim();
  return { variables: { [spec.variable]: text }, output: text };
}

/** Named outputs from an action or a form. `exported` makes them outputs of the run too. */
export function publishValues(values: JsonObject, exported: boolean): Published {
  return publishNamed(new Map(Object.entries(values).map(([name, value]) => [name, fromJson(value)])), exported);
}

/** Merges published values. Later parts override earlier ones. */
export function mergePublished(...parts: Published[]): Published {
  const variables = parts.flatMap((part) => Object.entries(part.variables ?? {}));
  const outputs = parts.flatMap((part) => Object.entries(part.outputs ?? {}));
  const jsonOutputs = new Set<string>();
  const exported = new Set<string>();
  for (const part of parts) {
    for (const name of Object.keys(part.outputs ?? {})) jsonOutputs.delete(name);
    for (const name of part.jsonOutputs ?? []) jsonOutputs.add(name);
    for (const name of part.exported ?? []) exported.add(name);
  }
  const output = parts.findLast((part) => part.output !== undefined)?.output;
  const outputsJson = parts.findLast((part) => part.outputsJson !== undefined)?.outputsJson;
  return {
    ...(variables.length > 0 && { variables: Object.fromEntries(variables) }),
    ...(output !== undefined && { output }),
    ...(outputs.length > 0 && { outputs: Object.fromEntries(outputs) }),
    ...(jsonOutputs.size > 0 && { jsonOutputs: [...jsonOutputs] }),
    ...(exported.size > 0 && { exported: [...exported] }),
    ...(outputsJson !== undefined && { outputsJson }),
  };
}

/** The named outputs, typed. An integer that a double would round is given as its digits. */
export function outputsOf(published: Published): JsonObject {
  return Object.fromEntries(typedOutputs(published, parseJson));
}

/** What references read from a step that published this. Unlike `outputsOf`, it keeps every number a number. */
export function stepValuesOf(published: Published): Pick<StepValues, 'output' | 'outputs' | 'outputsJson'> {
  const outputs = new Map(Object.entries(published.outputs ?? {}));
  const asJson = (): string => exactJsonText(new Map(typedOutputs(published, parseExact)));
  const outputsJson = published.outputsJson ?? (outputs.size > 0 ? asJson() : undefined);
  return { output: published.output, outputs, outputsJson };
}

/** Masking can leave a JSON output unparsable. It is then given as text. */
function typedOutputs<T>(published: Published, parse: (text: string) => T | undefined): [string, T | string][] {
  const json = new Set(published.jsonOutputs);
  return Object.entries(published.outputs ?? {}).map(([name, text]) => {
    const value = json.has(name) ? parse(text) : undefined;
    return [name, value === undefined ? text : value];
  });
}

function publishDocument(document: ExactJson, exported: boolean): Published {
  return { ...(document instanceof Map && publishNamed(document, exported)), output: exactJsonText(document) };
}

function publishNamed(values: ReadonlyMap<string, ExactJson>, exported: boolean): Published {
  const names = [...values.keys()];
  return mergePublished({
    outputs: Object.fromEntries([...values].map(([name, value]) => [name, exactTextOf(value)])),
    jsonOutputs: names.filter((name) => typeof values.get(name) !== 'string'),
    exported: exported ? names : [],
  });
}

async function readStdoutOutputs(spec: StdoutOutputs, sources: OutputSources): Promise<Map<string, ExactJson>> {
  if ('fields' in spec) return readFields(spec.fields, sources, 'stdout.outputs');
  const data = await decode(sources.stdout, spec.spread, 'stdout.outputs');
  if (data instanceof Map) return data;
  throw new Failure('stdout.outputs: the decoded stdout must be an object, unless `field` names one output for it');
}

/** Parses stdout and checks it against the schema. The errors never quote the data, which may be private. */
function checkedStdout(stdout: string, schema: JsonObject): ExactJson {
  const text = stdout.trim();
  if (text === '') throw new Failure('output_schema requires stdout to contain a JSON value matching the schema');
  const document = parseExact(text);
  if (document === undefined) {
    throw new Failure('failed to decode stdout JSON for output_schema: stdout must be one JSON value and nothing else');
  }
  if (compileSchema(schema)(JSON.parse(text)).length > 0) throw new Failure('stdout JSON does not match output_schema');
  return document;
}
