import * as yaml from 'js-yaml';
import { select } from '../data-path.ts';
import { type ExactJson, exactNumber, fromJson, LongNumber, MAX_DATA_DEPTH, parseExact } from '../exact-json.ts';
import { Failure, messageOf } from '../failure.ts';
import { AS_REQUIRED, resolveJson, resolveText } from '../resolve.ts';
import type { Scope } from '../scope.ts';
import type { Decoding, OutputFields, OutputSource } from './spec.ts';

/** What a finished attempt's outputs are read from. */
export interface OutputSources {
  readonly stdout: string;
  readonly stderr: string;
  /** `null` when it is not UTF-8. */
  readonly outputFile: string | null;
  readonly scope: Scope;
  /** Reads a path that is relative to the step's directory. */
  readFile(path: string): Promise<string>;
}

/** Reads each output from its source. `field` names the workflow key, for error messages. */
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
  if (source.from === 'literal') return fromJson(await resolveJson(source.value, sources.scope, AS_REQUIRED));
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

/** Aliases may repeat parts of a document, but not make it much larger than the text. */
const MAX_ALIAS_GROWTH = 1_000_000;

/** Decodes one YAML document. A `Failure` says where it is wrong, and quotes none of it. */
async function parseYamlData(text: string): Promise<ExactJson> {
  const exactTags = [yaml.intCoreTag, yaml.floatCoreTag].map((tag) =>
    yaml.defineScalarTag(tag.tagName, {
      ...tag,
      resolve: (source, isExplicit, name) => {
        const number = tag.resolve(source, isExplicit, name);
        return typeof number === 'number' && /^[-+.\deE]+$/.test(source) ? exactNumber(source) : number;
      },
    }),
  );
  let documents: unknown[];
  try {
    documents = yaml.loadAll(text, { schema: yaml.CORE_SCHEMA.withTags(...exactTags, yaml.mergeTag) });
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    throw new Failure(`it is not valid YAML${error.mark ? ` (line ${error.mark.line + 1})` : ''}`);
  }
  if (documents.length > 1) throw new Failure('it holds more than one YAML document');
  return convert(documents[0] ?? null, { room: text.length * 2 + MAX_ALIAS_GROWTH }, 0);
}

function convert(value: unknown, budget: { room: number }, depth: number): ExactJson {
  budget.room -= 1 + (typeof value === 'string' ? value.length : value instanceof LongNumber ? value.text.length : 0);
  if (budget.room < 0 || depth > MAX_DATA_DEPTH)
    throw new Failure('its aliases expand past the limit on alias expansion');
  if (Array.isArray(value)) return value.map((item) => convert(item, budget, depth + 1));
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Failure('it holds a number that is not finite');
  if (value === null || typeof value !== 'object' || value instanceof LongNumber) return value as ExactJson;
  return new Map(
    Object.entries(value).map(([key, item]) => {
      budget.room -= key.length;
      return [key, convert(item, budget, depth + 1)];
    }),
  );
}
