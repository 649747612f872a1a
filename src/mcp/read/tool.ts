import * as z from 'zod';
import type { Engine } from '../../runtime/context/engine.ts';
import { Refusal } from '../../values/failure.ts';
import { badInput, ToolError } from '../errors.ts';
import { choice, parseInput, required, takesOnly, text } from '../input.ts';
import type { Answer, Tool } from '../tool.ts';
import { badUri, linkTo, parseUri, uriOf } from '../uris.ts';
import { insights } from './insights.ts';
import { BadQuery } from './query.ts';
import { diff, evidence, review } from './reviews.ts';
import { run, runLogs, runs, stepLogs } from './runs.ts';
import { spending } from './spending.ts';
import type { ReadInput, ReadResult, Target } from './target.ts';
import { reference, references } from './topics.ts';
import { dag, dagSearch, dagSpec, dags } from './workflows.ts';

/** A result holds its data twice, and a client on standard input hangs up on a message of 10 MiB. */
const MAX_DATA_BYTES = 3 * 2 ** 20;

const targets = new Map<string, Target>(
  Object.entries({
    references,
    reference,
    dags,
    dag,
    dag_spec: dagSpec,
    dag_search: dagSearch,
    runs,
    run,
    run_logs: runLogs,
    step_log: stepLogs,
    review,
    diff,
    evidence,
    spending,
    insights,
  }),
);

const schema = z.strictObject({
  uri: text('A dagu:// URI, in place of every other field.'),
  target: choice([...targets.keys()], 'What to read.'),
  name: text("The workflow's name, or the topic of a reference."),
  dagRunId: text("The run's id, or latest."),
  subRunId: text('A child run of that run.'),
  stepName: text('For step_log, review, diff and evidence.'),
  query: text(
    'URL-encoded. dags: name, labels, active, page, perPage, sort, order. ' +
      'runs: status (7 is waiting), name, dagRunId, labels, fromDate, toDate, limit, cursor. run_logs: tail. ' +
      'step_log: tail, head, offset, limit, stream. diff: from, to, path, limit, cursor. ' +
      'evidence: path, round, offset, limit. spending, insights: days.',
  ),
  search: text('For dag_search: text to find in workflow files.'),
  workspace: text('For dag_search: all, default, or the value of a workspace label.'),
  cursor: text('For dag_search: the nextCursor of the page before.'),
  limit: z.int().min(1).max(50).optional().describe('For dag_search.'),
});

export const readTool: Tool = {
  operation: 'read',
  description:
    'Read workflows, runs, logs, reviews and reference texts. To see what waits for a person: target runs, query ' +
    'status=7. Then run gives the question and its forms, diff the change since the last round, and evidence a file.',
  annotations: { readOnlyHint: true, openWorldHint: false },
  input: schema,
  required: [],
  async run({ engine }, given, echo): Promise<Answer> {
    const { uri, ...fields } = parseInput(schema, given);
    Object.assign(echo, { target: fields.target, uri });
    if (uri) takesOnly(fields, [], 'uri');
    const input = uri ? parseUri(uri) : checked(fields);
    const hasLink = uri !== undefined || targetOf(input.target).isSingle;
    Object.assign(echo, { target: input.target, uri: hasLink ? uriOf(input) : undefined });

    const { data, image } = await read(engine, input, uri !== undefined);
    const { target, name, dagRunId, stepName, subRunId } = input;
    const isWhole = target === 'dags';
    return {
      text: `Dagu read completed.${isWhole ? `\n\n${JSON.stringify(data, undefined, 2)}` : ''}`,
      attached: [...(hasLink ? [linkTo(input)] : []), ...(image ? [image] : [])],
      fields: { ...(stepName && { name, dagRunId, stepName, subRunId }), data },
      isWhole,
    };
  },
};

export async function read(engine: Engine, input: ReadInput, isByUri: boolean): Promise<ReadResult> {
  const target = targetOf(input.target);
  if (input.query && !target.optional?.includes('query')) throw badUri('This resource takes no query.');
  const reading = await target.read(engine, input).catch((error) => {
    const isQuery = error instanceof BadQuery || (error instanceof Refusal && error.kind === 'invalid');
    if (!isQuery) throw error;
    throw isByUri ? badUri(error.message) : badInput('query', error.message);
  });
  if (Buffer.byteLength(JSON.stringify(reading.data)) <= MAX_DATA_BYTES) return reading;
  throw new ToolError('resource_unavailable', 'The result is larger than 3 MiB; ask for less, or use the HTTP API.');
}

function targetOf(name: string): Target {
  const target = targets.get(name);
  if (target) return target;
  const message = `Unknown target "${name}"; use one of ${[...targets.keys()].join(', ')}.`;
  throw new ToolError('unsupported_read_target', message, 'target');
}

function checked(fields: Partial<ReadInput>): ReadInput {
  const { target: name } = fields;
  if (!name) throw badInput('target', 'Give either target or uri.');
  const target = targetOf(name);
  const { required: needed = [], optional = [] } = target;
  takesOnly(fields, ['target', ...needed, ...optional], `target ${name}`);
  for (const field of needed) required(fields, field);
  return { ...(target === reference && { name: 'authoring' }), ...fields, target: name };
}
