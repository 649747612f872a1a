import * as yaml from 'js-yaml';
import { type ExactJson, exactNumber, LongNumber, MAX_DATA_DEPTH } from '../exact-json.ts';
import { Failure } from '../failure.ts';

/** Aliases may repeat parts of a document, but not make it much larger than the text. */
const MAX_ALIAS_GROWTH = 1_000_000;

/** Decodes one YAML document. A `Failure` says where it is wrong, and quotes none of it. */
export async function parseYamlData(text: string): Promise<ExactJson> {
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
