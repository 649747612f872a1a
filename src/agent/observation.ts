import type { JsonObject } from '../values/json.ts';
import { canonicalJson, textOf } from '../values/json-text.ts';
import type { AgentFact, Answer } from './facts.ts';
import { type Bounds, bounded, LOG_TAIL_LINES, MAX_CHILD_VALUE_LENGTH } from './limits.ts';

export interface Tails {
  readonly stdout?: string;
  readonly stderr?: string;
}

export interface ChildReport {
  readonly name: string;
  readonly id: string;
  readonly status: string;
  /** What it published for its caller. */
  readonly outputs: JsonObject;
  readonly variables: Readonly<Record<string, string>>;
  readonly failures: readonly { readonly step: string; readonly error?: string }[];
}

export interface Submission {
  /** `question` is for `ask_user`, `task` for a declared human task, and `approval` for a gate. */
  readonly kind: 'question' | 'task' | 'approval';
  readonly prompt: string;
  readonly input: JsonObject;
  readonly actor: string;
}

/** What became of a step that the model chose. */
export interface StepReport extends Tails {
  readonly status: string;
  readonly error?: string;
  readonly startedAt?: number;
  readonly finishedAt?: number;
  readonly submission?: Submission;
  readonly outputsJson?: string;
  /** What `output:` captured. */
  readonly output?: string;
  readonly children: readonly ChildReport[];
}

export function observed(report: StepReport, bounds: Bounds): AgentFact {
  const { status, error, startedAt, finishedAt, children, submission } = report;
  const [child] = children;
  return {
    type: 'agent.observed',
    status,
    result: bounded(describeStep(report, bounds), bounds),
    reason: error && bounds.mask(splitError(error).cause),
    startedAt,
    finishedAt,
    child: child && { name: child.name, id: child.id },
    answer: submission && answerOf(submission, bounds),
  };
}

export function describeTails({ stdout = '', stderr = '' }: Tails): string {
  return asLines([stdout.trim() && `log:\n${stdout.trim()}`, stderr.trim() && `stderr:\n${stderr.trim()}`]);
}

function describeStep(report: StepReport, bounds: Bounds): string {
  const { status, error, submission, outputsJson, output, children } = report;
  const isQuestion = submission?.kind === 'question';
  const head = asLines([
    `status: ${status}`,
    error && `error: ${splitError(error).cause}`,
    isQuestion && `answer: ${submitted(submission)}`,
    submission?.kind === 'task' && `submitted: ${submitted(submission)}`,
    submission?.actor && `answered by: ${submission.actor}`,
    !isQuestion && (outputsJson ? `outputs: ${outputsJson}` : output && `output: ${output}`),
    ...children.flatMap((child) => describeChild(child, outputsJson === undefined, bounds)),
  ]);
  return children.length > 0 ? head : head + describeTails(report);
}

function describeChild(child: ChildReport, listsOutputs: boolean, bounds: Bounds): string[] {
  return [
    `child run: ${child.name} (${child.status})`,
    ...(listsOutputs ? listOutputs(child, bounds) : []),
    ...child.failures.map(({ step, error = '' }) => {
      const { cause, tail } = splitError(error);
      return [`failed step ${step}: ${cause}`, ...tail.slice(-LOG_TAIL_LINES)].join('\n');
    }),
  ];
}

/** A child that publishes anything has chosen what its caller sees, even if it then failed. */
function listOutputs({ outputs, variables }: ChildReport, { mask }: Bounds): string[] {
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

/** A command's error ends with the tails of its streams, which are bounded in bytes and not in lines. */
function splitError(error: string): { cause: string; tail: string[] } {
  const [cause = '', ...tails] = error.split(/\nrecent std(?:out|err)(?: \(tail\))?:\n/);
  return { cause, tail: tails.flatMap((tail) => tail.split('\n')) };
}

function answerOf(submission: Submission, bounds: Bounds): Answer | undefined {
  if (submission.kind === 'approval' || Object.keys(submission.input).length === 0) return undefined;
  return { question: bounds.mask(submission.prompt), text: bounded(submitted(submission), bounds) };
}

function submitted({ kind, input }: Submission): string {
  return kind === 'question' ? textOf(input.answer ?? '') : canonicalJson(input);
}

function asLines(lines: readonly (string | false | undefined)[]): string {
  return lines.map((line) => (line ? `${line}\n` : '')).join('');
}
