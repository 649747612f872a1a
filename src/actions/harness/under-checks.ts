import { dirname } from 'node:path';
import { type ChecksBriefing, isHang } from '../../run/checks.ts';
import { detailsOf } from '../../run/judgement.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';
import { fenced } from './fenced.ts';
import { writtenValue } from './flags.ts';
import type { Candidate } from './invocation.ts';

// What a coding agent is told, and allowed, when its step has `checks`.

/** Several failures share the prompt, so each gets less room than the one that an attempt is sent back with. */
const BASELINE_TAIL_LENGTH = 2000;

export function checksParagraphs({ checks, questionFile }: Pick<Attempt, 'checks' | 'questionFile'>): string[] {
  if (!checks) return [];
  const { accepted, protect, failedBefore, failure, question } = checks;
  const commands = checks.commands.filter((command) => !accepted.includes(command));
  const rules = [
    ...(commands.length > 0
      ? ['Your work is done when these commands pass. You may run them yourself.', ...commands.map(fenced)]
      : []),
    ...accepted.flatMap((command) => ['This one is known to fail, and need not pass:', fenced(command)]),
    ...failedBefore.flatMap(({ name, output = '' }) => [
      'This one fails before any change of yours, and has to pass too:',
      fenced(`$ ${name}\n${output.slice(-BASELINE_TAIL_LENGTH)}`),
    ]),
    ...(protect.length > 0 ? [`Do not add, change or delete files that match: ${protect.join(', ')}`] : []),
    ...(checks.mayAsk && questionFile
      ? [`If you cannot go on without a person's answer, write your question to the file ${questionFile} and stop.`]
      : []),
  ];
  return [
    ...(rules.length > 0 ? ['## Checks', ...rules] : []),
    ...(question ? ['## Your Question', 'You asked this last time:', fenced(question)] : []),
    ...(failure ? ['## Failed Check', ...failureParagraphs(failure)] : []),
  ];
}

function failureParagraphs(failure: NonNullable<ChecksBriefing['failure']>): string[] {
  const { kind, name, isNew } = failure;
  const details = fenced(detailsOf(failure));
  if (kind === 'critic') return ['Another agent reviewed the work, and did not accept it:', details];
  if (isHang(failure))
    return [
      'Your last attempt hung. Its files are kept. Finish the task, and run no command that never ends:',
      details,
    ];
  if (kind === 'rule') return [`The work did not get past ${name}:`, details];
  const history = isNew === undefined ? '' : ` It ${isNew ? 'passed' : 'also failed'} before your first attempt.`;
  return [`This check did not pass on the work so far.${history}`, fenced(name), 'The end of its output:', details];
}

/** The agent's flags, with those that let it run the command checks and write its question. */
export function withCheckPermissions(candidate: Candidate, { checks, questionFile }: Attempt): JsonObject {
  const { allowsCommand, writableDirKey } = candidate.provider;
  const config: JsonObject = { ...candidate.config };
  const add = (key: string, values: readonly Json[]): void => {
    const written = writtenValue(config, key);
    if (values.length > 0) config[key] = [...(written ? [written].flat() : []), ...values];
  };
  // A rule is matched as text, and these characters would end it early or make it match other commands.
  const plain = checks?.commands.filter((command) => !/[()*\\\n]|\$\{/.test(command)) ?? [];
  if (allowsCommand)
    add(
      allowsCommand.key,
      plain.map((command) => `${allowsCommand.tool}(${command})`),
    );
  if (writableDirKey && checks?.mayAsk && questionFile) add(writableDirKey, [dirname(questionFile)]);
  return config;
}
