import type { Launch } from '../../process/launch.ts';
import { exactJsonText, parseExact, parseJson } from '../../values/exact-json.ts';
import type { JsonObject } from '../../values/json.ts';
import type { OutputSpec } from '../../values/outputs/spec.ts';
import type { Attempt } from '../action.ts';
import { argumentProblem } from '../command/arguments.ts';
import { eventsOf } from './events.ts';
import { writtenValue } from './flags.ts';
import type { Candidate } from './invocation.ts';
import type { SchemaFlag } from './provider.ts';
import { claudeSchema, strictSchema, withoutAddedNulls } from './schema-dialects.ts';

/** The flag, and any file, that hand the step's `output_schema` to the CLI. */
export function schemaDelivery(
  candidate: Candidate,
  attempt: Attempt,
): { flags?: JsonObject; files?: Launch['files'] } {
  const wanted = wantedSchema(candidate, attempt);
  const schema = wanted && (wanted.dialect === 'claude' ? claudeSchema : strictSchema)(wanted.schema);
  if (!schema) return {};
  const text = JSON.stringify(schema);
  if (!wanted.inFile) return argumentProblem(text, attempt) ? {} : { flags: { [wanted.key]: text } };
  const path = attempt.privatePath('schema.json');
  return { flags: { [wanted.key]: path }, files: { [path]: text } };
}

/** The JSON to read the step's outputs from, or `undefined` to use the reply as it is. */
export function answerIn(reply: string, candidate: Candidate, attempt: Attempt): string | undefined {
  const fenced = fencedJson(reply, attempt.step.output);
  const wanted = wantedSchema(candidate, attempt);
  if (wanted?.dialect !== 'openai' || !strictSchema(wanted.schema)) return fenced;
  const value = parseExact(fenced ?? reply);
  return value === undefined ? undefined : exactJsonText(withoutAddedNulls(value, wanted.schema));
}

/** The schema for the CLI. None if the step sets that flag itself, even to `false`, or chose an output format. */
function wantedSchema(candidate: Candidate, { step }: Attempt): (SchemaFlag & { schema: JsonObject }) | undefined {
  const flag = eventsOf(candidate)?.schemaFlag;
  const schema = flag && writtenValue(candidate.config, flag.key) === undefined && step.output.schema;
  return schema ? { ...flag, schema } : undefined;
}

const FENCE = /^ {0,3}(`{3,}|~{3,})[ \t]*(\S*)/;

/**
 * The JSON value in a reply's Markdown fence, if that is all of the reply, or if the step reads its stdout as JSON.
 * With two such values there is no telling which is the answer.
 */
export function fencedJson(reply: string, spec: OutputSpec): string | undefined {
  const { blocks, hasProse } = fencedBlocks(reply);
  const values = blocks.filter(({ language, text }) => /^(json)?$/i.test(language) && parseJson(text) !== undefined);
  const isAll = !hasProse && blocks.length === 1;
  return values.length === 1 && (isAll || readsJson(spec)) ? values[0]?.text : undefined;
}

export function readsJson({ schema, fields, fromStdout }: OutputSpec): boolean {
  if (schema || (fromStdout && 'spread' in fromStdout && fromStdout.spread.decode === 'json')) return true;
  const named = fromStdout && 'fields' in fromStdout ? fromStdout.fields.values() : [];
  return [...(fields?.values() ?? []), ...named].some((source) => source.from === 'stdout' && source.decode === 'json');
}

function fencedBlocks(markdown: string): { blocks: { language: string; text: string }[]; hasProse: boolean } {
  const blocks: { language: string; text: string }[] = [];
  let open: { fence: string; language: string; lines: string[] } | undefined;
  let hasProse = false;
  for (const line of markdown.split(/\r?\n/)) {
    const [, fence, language = ''] = FENCE.exec(line) ?? [];
    if (open && fence?.startsWith(open.fence) && language === '') {
      blocks.push({ language: open.language, text: open.lines.join('\n') });
      open = undefined;
    } else if (open) open.lines.push(line);
    else if (fence) open = { fence, language, lines: [] };
    else hasProse ||= line.trim() !== '';
  }
  return { blocks, hasProse: hasProse || open !== undefined };
}
