import { normaliseArtifactPath } from '../../values/artifact-path.ts';
import { isObject } from '../../values/json.ts';
import type {
  DeclaredOutput,
  Decoding,
  OutputFields,
  OutputSource,
  OutputSpec,
  StdoutOutputs,
} from '../../values/outputs/spec.ts';
import { fitsShape } from '../shapes/check-shape.ts';
import { outputSourceShape } from '../shapes/outputs.ts';
import type { Field } from '../source/field.ts';
import type { Redirect } from '../step.ts';
import { loadObjectSchema } from './user-schemas.ts';

const SOURCE_KEYS = ['value', 'from', 'path', 'decode', 'select'];

export function loadOutputs(step: Field): OutputSpec {
  const output = step.get('output');
  const schema = step.get('output_schema');
  const fromStdout = step.get('stdout')?.get('outputs');
  return {
    variable: typeof output?.value === 'string' ? loadVariable(output) : undefined,
    fields: output && isObject(output.value) ? loadFields(output, loadSource) : undefined,
    declared: loadDeclared(step),
    fromStdout: fromStdout && loadStdoutOutputs(fromStdout),
    schema: schema && loadObjectSchema(schema, 'output_schema'),
  };
}

export function loadRedirects(step: Field): { stdout: Redirect; stderr: Redirect } {
  const stdout = loadRedirect(step.get('stdout'), 'stdout');
  const stderr = loadRedirect(step.get('stderr'), 'stderr');
  if ((stdout.path && stdout.path === stderr.path) || (stdout.artifact && stdout.artifact === stderr.artifact)) {
    step.at('stderr').error('stdout and stderr cannot point to the same file; use log_output: merged for one log');
  }
  return { stdout, stderr };
}

function loadRedirect(field: Field | undefined, name: string): Redirect {
  if (!field) return {};
  if (typeof field.value === 'string') return { path: field.value.trim() || undefined };
  if (!field.get('artifact') && !field.get('outputs')) field.error(`${name} object must not be empty`);
  const artifact = field.get('artifact');
  return { artifact: artifact?.tryOrReport(() => normaliseArtifactPath(artifact.text)) };
}

function loadVariable(field: Field): string | undefined {
  const name = field.text.trim().replace(/^\$/, '');
  if (/[=\0]/.test(name)) field.error(`output "${name}" cannot be the name of a variable`);
  return name || undefined;
}

function loadDeclared(step: Field): DeclaredOutput[] {
  const items = step.get('outputs')?.items() ?? [];
  if (items.length > 0 && !step.trimmed('id')) step.at('outputs').error('a step with outputs must define id');
  const names = new Set<string>();
  return items.map((item) => {
    const name = item.at('name').text;
    if (names.has(name)) item.at('name').error(`duplicate output name "${name}"`);
    names.add(name);
    return { name, type: item.string('type') === 'json' ? 'json' : 'string' };
  });
}

function loadFields(field: Field, load: (entry: Field) => OutputSource): OutputFields {
  if (field.entries().some(([name]) => name.trim() === '')) field.error('output names must not be empty');
  return new Map(field.entries().map(([name, entry]) => [name, load(entry)]));
}

/** An entry is a literal unless it is a map with a key that says where its value comes from. */
function literalOf(entry: Field): OutputSource | undefined {
  const isSource = SOURCE_KEYS.some((key) => entry.has(key));
  if (!isSource || !fitsShape(entry, outputSourceShape, 'output')) {
    return { from: 'literal', value: entry.value ?? null };
  }
  if (!entry.has('value')) return undefined;
  for (const key of SOURCE_KEYS.filter((other) => other !== 'value' && entry.get(other))) {
    entry.at(key).error(`value and ${key} cannot be used together`);
  }
  return { from: 'literal', value: entry.at('value').value ?? null };
}

function loadSource(entry: Field): OutputSource {
  const literal = literalOf(entry);
  if (literal) return literal;
  const from = entry.string('from');
  const path = entry.trimmed('path');
  const decoding = loadDecoding(entry, 'text');
  if (!from) entry.error('either value or from must be specified');
  if (from === 'file' && !path) entry.error('path is required when from is file');
  if (from && from !== 'file' && path) entry.at('path').error('path is only valid when from is file');
  return from === 'file'
    ? { from, path: path ?? '', ...decoding }
    : { from: from === 'stderr' ? from : 'stdout', ...decoding };
}

function loadStdoutOutputs(field: Field): StdoutOutputs {
  if (typeof field.value === 'string') {
    return { fields: new Map([[field.value.trim(), { from: 'stdout', decode: 'text' }]]) };
  }
  const fields = field.get('fields');
  if (fields) {
    for (const key of ['field', 'decode', 'select'].filter((sibling) => field.get(sibling))) {
      field.at(key).error(`fields cannot be used with ${key}`);
    }
    return { fields: loadFields(fields, loadStdoutSource) };
  }
  const name = field.trimmed('field');
  const decoding = loadDecoding(field, 'json');
  if (name) return { fields: new Map([[name, { from: 'stdout', ...decoding }]]) };
  if (decoding.decode === 'text') field.error('stdout.outputs needs field, fields, or decode: json or yaml');
  return { spread: decoding };
}

function loadStdoutSource(entry: Field): OutputSource {
  const literal = literalOf(entry);
  if (literal) return literal;
  if ((entry.string('from') ?? 'stdout') !== 'stdout' || entry.get('path')) {
    entry.error('stdout.outputs can only read stdout; use output for other sources');
  }
  return { from: 'stdout', ...loadDecoding(entry, 'json') };
}

function loadDecoding(entry: Field, impliedBySelect: Decoding['decode']): Decoding {
  const select = entry.trimmed('select');
  const decode = (entry.string('decode') ?? (select ? impliedBySelect : 'text')) as Decoding['decode'];
  if (select && decode === 'text') entry.at('select').error('select requires decode to be json or yaml');
  return select ? { decode, select } : { decode };
}
