import { canonicalJson, type JsonObject, textOf } from '../values/json.ts';
import { shortName } from '../workflow/full-name.ts';
import type { AgentFact, AnsweredQuestion } from './facts.ts';
import { LOG_TAIL_LINES, MAX_CHILD_VALUE_LENGTH, maskAndTruncate, type TextLimits } from './limits.ts';

export interface LogTails {
  readonly stdout?: string;
  readonly stderr?: string;
}

export interface ChildObservation {
  readonly name: string;
  readonly id: string;
  readonly status: string;
  /** What it published for its caller. */
  readonly outputs: JsonObject;
  readonly variables: Readonly<Record<string, string>>;
  readonly failures: readonly { readonly step: string; readonly error?: string }[];
}

export interface HumanInput {
  /** `question` is for `ask_user`, `task` for a declared human task, and `approval` for a gate. */
  readonly kind: 'question' | 'task' | 'approval';
  readonly prompt: string;
  readonly input: JsonObject;
  readonly actor: string;
}

/** The outcome of a step that the model chose. */
export interface StepObservation extends LogTails {
  readonly status: string;
  readonly error?: string;
  readonly startedAt?: number;
  readonly finishedAt?: number;
  readonly submission?: HumanInput;
  readonly outputsJson?: string;
  /** What `output:` captured. */
  readonly output?: string;
  readonly children: readonly ChildObservation[];
}

export function observed(report: StepObservation, textLimits: TextLimits): AgentFact {
  const { status, error, startedAt, finishedAt, children, submission } = report;
  const [child] = children;
  return {
    type: 'agent.observed',
    status,
    result: maskAndTruncate(describeStep(report, textLimits), textLimits),
    reason: error && textLimits.mask(splitError(error).cause),
    startedAt,
    finishedAt,
    child: child && { name: child.name, id: child.id },
    answer: submission && answerOf(submission, textLimits),
  };
}

export function describeTails({ stdout = '', stderr = '' }: LogTails): string {
  return asLines([stdout.trim() && `log:\n${stdout.trim()}`, stderr.trim() && `stderr:\n${stderr.trim()}`]);
}

function describeStep(report: StepObservation, textLimits: TextLimits): string {
  const { status, error, submission, outputsJson, output, children } = report;
  const isQuestion = submission?.kind === 'question';
  const head = asLines([
    `status: ${status}`,
    error && `error: ${splitError(error).cause}`,
    isQuestion && `answer: ${submitted(submission)}`,
    submission?.kind === 'task' && `submitted: ${submitted(submission)}`,
    submission?.actor && `answered by: ${submission.actor}`,
    !isQuestion && (outputsJson ? `outputs: ${outputsJson}` : output && `output: ${output}`),
    ...children.flatMap((child) => describeChild(child, outputsJson === undefined, textLimits)),
  ]);
  return children.length > 0 ? head : head + describeTails(report);
}

function describeChild(child: ChildObservation, listsOutputs: boolean, textLimits: TextLimits): string[] {
  return [
    `child run: ${shortName(child.name)} (${child.status})`,
    ...(listsOutputs ? listOutputs(child, textLimits) : []),
    ...child.failures.map(({ step, error = '' }) => {
      const { cause, tail } = splitError(error);
      return [`failed step ${step}: ${cause}`, ...tail.slice(-LOG_TAIL_LINES)].join('\n');
    }),
  ];
}

/** Lists a child's outputs if it published any, even if it then failed, and otherwise its variables. */
function listOutputs({ outputs, variables }: ChildObservation, { mask }: TextLimits): string[] {
  if (Object.keys(outputs).length > 0) return [`outputs: ${canonicalJson(outputs)}`];
  const rows = Object.keys(variables)
    .sort()
    .map((name) => `  ${name}=${cutValue(mask(variables[name] ?? ''))}`);
  return rows.length > 0 ? ['outputs:', ...rows] : [];
}

function cutValue(value: string): string {
  const kept = [...value.slice(0, 2 * MAX_CHILD_VALUE_LENGTH)].slice(0, MAX_CHILD_VALUE_LENGTH).join('');
  return kept.length < value.length ? `${kept}…` : value;
}

/** Splits a command's error into its cause and the lines of stdout and stderr appended to it. */
function splitError(error: string): { cause: string; tail: string[] } {
  const [cause = '', ...tails] = error.split(/\nrecent std(?:out|err)(?: \(tail\))?:\n/);
  return { cause, tail: tails.flatMap((tail) => tail.split('\n')) };
}

function answerOf(submission: HumanInput, textLimits: TextLimits): AnsweredQuestion | undefined {
  if (submission.kind === 'approval' || Object.keys(submission.input).length === 0) return undefined;
  return { question: textLimits.mask(submission.prompt), text: maskAndTruncate(submitted(submission), textLimits) };
}

function submitted({ kind, input }: HumanInput): string {
  return kind === 'question' ? textOf(input.answer ?? '') : canonicalJson(input);
}

function asLines(lines: readonly (string | false | undefined)[]): string {
  return lines.map((line) => (line ? `${line}\n` : '')).join('');
}
