import { select } from '../data-path.ts';
import { type ExactJson, fromJson, parseExact } from '../exact-json.ts';
import { Failure, messageOf } from '../failure.ts';
import { resolveJson, resolveText } from '../resolve.ts';
import type { Scope } from '../scope.ts';
import type { Decoding, OutputFields, OutputSource } from './spec.ts';
import { parseYamlData } from './yaml-data.ts';

/** What an attempt left behind. */
export interface OutputSources {
  readonly stdout: string;
  readonly stderr: string;
  /** `null` when it is not UTF-8. */
  readonly outputFile: string | null;
  readonly scope: Scope;
  /** Reads a path that is relative to the step's directory. */
  readFile(path: string): Promise<string>;
}

/** `field` is where the entries are written, for errors. */
export async function readFields(
  fields: OutputFields,
  sources: OutputSources,
  field: string,
): Promise<Map<string, ExactJson>> {
  const values = new Map<string, ExactJson>();
  for (const [name, source] of fields) values.set(name, await readSource(source, sources, `${field}.${name}`));
  return values;
}

async function readSource(source: OutputSource, sources: OutputSources, field: string): Promise<ExactJson> {
  if (source.from === 'literal') return fromJson(await resolveJson(source.value, sources.scope));
  if (source.from !== 'file') return decode(sources[source.from], source, field);
  const path = await resolveText(source.path, sources.scope);
  const text = await sources.readFile(path).catch((error: unknown) => {
    throw new Failure(`${field}: failed to read file "${path}": ${messageOf(error)}`);
  });
  return decode(text, source, field);
}

export async function decode(text: string, decoding: Decoding, field: string): Promise<ExactJson> {
  if (decoding.decode === 'text') return text.trim();
  const data = await parse(text, decoding.decode).catch((error: unknown) => {
    throw new Failure(`${field}: failed to decode ${decoding.decode.toUpperCase()}: ${messageOf(error)}`);
  });
  if (decoding.select === undefined) return data;
  const selection = await select(data, decoding.select);
  if ('error' in selection) {
    throw new Failure(`${field}: failed to resolve select path "${decoding.select}": ${selection.error}`);
  }
  return 'value' in selection ? selection.value : null;
}

async function parse(text: string, format: 'json' | 'yaml'): Promise<ExactJson> {
  const data = format === 'yaml' ? await parseYamlData(text) : parseExact(text.trim());
  if (data === undefined) throw new Failure('it is not one JSON value');
  return data;
}
