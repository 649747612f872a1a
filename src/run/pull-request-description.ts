import { runLabel } from '../workflow/full-name.ts';
import { checkedAmong } from './checks.ts';
import { ancestorsOf } from './graph.ts';
import { type CheckOutcome, titleOfCheck } from './judgement.ts';
import type { Round, StepNode } from './node.ts';
import type { RunState } from './state.ts';
import { withStepsInside } from './unfinished-work.ts';

// Whatever a person, a model or a command wrote goes into a code block, where a forge does not act on `@name` or
// `closes #1`.

/** These keep it within GitHub's limit of 65,536 characters. */
const MAX_TASK = 20_000;
const MAX_NOTE = 1000;
const MAX_ENTRIES = 20;

const END = '<!-- /reprise -->';

export interface DescriptionRequest {
  readonly task: string;
  /** The issue that merging it closes. */
  readonly closes?: number;
  /** The child runs, at any depth, of the steps before the landing. */
  readonly children?: readonly RunState[];
  /** It sees each text before that is cut, which could change a secret past recognition. */
  readonly mask: (text: string) => string;
}

/** Marks a description as this run's. */
export function markOf({ origin }: RunState): string {
  return `<!-- reprise ${origin.key} -->`;
}

/** The steps that a landing's description tells of. */
export function stepsBefore(state: RunState, landing: StepNode): StepNode[] {
  return [...(state.agent ? state.steps.nodes.values() : ancestorsOf(landing))];
}

export function describePullRequest(state: RunState, node: StepNode, request: DescriptionRequest): string {
  const { task, closes, children = [], mask } = request;
  const code = (text: string, limit = MAX_NOTE): string => codeBlock(mask(text), limit);
  const stepsByRun = [stepsBefore(state, node), ...children.map(({ steps }) => [...steps.nodes.values()])];
  const checks = stepsByRun
    .flatMap((steps) => checkedAmong(withStepsInside(steps)))
    .flatMap((each) => each.checks?.latest?.outcomes ?? []);
  const rounds = stepsByRun
    .flat()
    .flatMap((each) => each.rounds)
    .filter(({ isBeforeWork }) => !isBeforeWork)
    .sort((a, b) => a.openedAt - b.openedAt)
    .slice(-MAX_ENTRIES);
  return [
    markOf(state),
    closes ? `Closes #${closes}` : [],
    task.trim() ? ['### Task', code(task, MAX_TASK)] : [],
    checks.length > 0 ? ['### Checks', code(checks.map(checkLine).join('\n'), 4 * MAX_NOTE)] : [],
    rounds.length > 0 ? ['### Review', ...rounds.map((round) => code(roundText(round)))] : [],
    `Made by Reprise, in the run \`${runLabel(state.origin)}\`.`,
    END,
  ]
    .flat()
    .join('\n\n');
}

/** Replaces the run's part of a description, and keeps what people wrote around it. */
export function withDescription(state: RunState, current: string, own: string): string {
  const [start, end] = [current.indexOf(markOf(state)), current.lastIndexOf(END)];
  if (start < 0 || end < start) return [current.trimEnd(), own].filter(Boolean).join('\n\n');
  return current.slice(0, start) + own + current.slice(end + END.length);
}

function checkLine(outcome: CheckOutcome): string {
  const verdict = outcome.passed ? 'passed' : outcome.isAccepted ? 'failed, which a person accepted' : 'failed';
  return `${titleOfCheck(outcome)}: ${verdict}`;
}

function roundText({ number, decision, outdated }: Round): string {
  const verbs = { completed: 'approved', 'pushed-back': 'sent back', rejected: 'rejected' };
  const said = Object.values(decision?.input ?? {}).filter((value) => typeof value === 'string');
  return [
    `Round ${number}: ${decision ? `${verbs[decision.kind]} by ${decision.actor.name}` : 'not decided'}`,
    ...said,
    ...(outdated ? [`Then ${outdated.reason}`] : []),
  ].join('\n');
}

function codeBlock(text: string, limit: number): string {
  const shown = (text.length > limit ? `${text.slice(0, limit)}…` : text).replaceAll('\r\n', '\n').trim();
  const longest = Math.max(2, ...(shown.match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${shown}\n${fence}`;
}
