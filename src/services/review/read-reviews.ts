import { expiryTime } from '../../run/deadlines.ts';
import type { Actor } from '../../run/events.ts';
import { commitsOf, type Evidence, isComplete } from '../../run/evidence.ts';
import { openRound, type Round, type StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import { isFinished } from '../../run/status.ts';
import { viewCandidates } from '../../run/views/candidates-view.ts';
import { viewRoundChecks } from '../../run/views/checks-view.ts';
import { basedOn, compareFrom, roundNotes } from '../../run/views/round-history.ts';
import { roundWork } from '../../run/views/round-work.ts';
import { viewWorkspace } from '../../run/views/workspace-view.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { readRun } from '../../runtime/journal/find-run.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { taskOf } from '../../workflow/step.ts';
import { parseComments } from './comments/line-comments.ts';
import { formsOf } from './forms.ts';
import { limitsReached } from './repeat-limits.ts';
import type { Review, ReviewDecision, ReviewRound } from './review.ts';
import { roundWarnings } from './warnings.ts';

/** What is being reviewed: a task or gate, with the run that holds it. */
export interface Subject {
  readonly state: RunState;
  readonly node: StepNode;
}

/** Every task and gate that has opened in the run, or in a run below it that waits or was decided on. Open ones first. */
export async function listReviews(engine: Engine, row: RunRow, reader?: Actor): Promise<Review[]> {
  const reviews: Review[] = [];
  const own = await readRun(engine, row);
  const waiting = (await waitingChildren(engine, row)).map(({ key }) => key);
  const states = [own];
  for (const key of new Set([...waiting, ...own.decidedRuns])) {
    const child = await engine.store.run(key);
    if (child) states.push(await readRun(engine, child));
  }
  for (const state of states) {
    for (const node of state.nodes.values()) {
      if (node.rounds.length > 0) reviews.push(await reviewOf(engine, { state, node }, reader));
    }
  }
  const order = ['open', 'reworking', 'closed'];
  return reviews.sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
}

async function waitingChildren({ store }: Engine, row: RunRow): Promise<RunRow[]> {
  if (row.parentKey || isFinished(row.status)) return [];
  return (await store.listAwaitingDecision()).filter((each) => each.parentKey && each.rootKey === row.key);
}

/** `step` is as in `Review.step`. */
export function findSubject(state: RunState, step: string): Subject {
  const node = [...state.nodes.values()].find((each) => each.rounds.length > 0 && stepOf(each) === step);
  if (!node) throw new Refusal('not-found', `step "${step}" has not been up for review`);
  return { state, node };
}

export function roundOf({ node }: Subject, number: number): Round {
  const round = node.rounds[number - 1];
  if (round) return round;
  throw new Refusal('not-found', `step "${stepOf(node)}" has no round ${number}; its last is ${node.rounds.length}`);
}

export async function reviewOf(engine: Engine, subject: Subject, reader?: Actor): Promise<Review> {
  const { state, node } = subject;
  const { name, id, parent } = state.origin;
  const isQuestion = state.workflow.type === 'agent' && node.id === 'ask_user';
  const expiresAt = openRound(node) && expiryTime(node);
  // Compared by name, because one person has different ids in the terminal and in the browser.
  const isReader = (actor?: Actor): boolean => actor !== undefined && actor.name === reader?.name;
  return {
    kind: !taskOf(node.step) ? 'approval' : isQuestion ? 'question' : 'task',
    step: stepOf(node),
    title: node.id,
    child: parent && { name, id },
    state: stateOf(subject),
    expiresAt: expiresAt === undefined ? undefined : new Date(expiresAt).toISOString(),
    ...formsOf(node.step),
    gitWorkspace: state.workspace && viewWorkspace(state.workspace),
    rounds: node.rounds.map((round) => describeRound(subject, round, reader ? isReader : (): boolean => true)),
    lastReviewed: node.rounds.slice(0, -1).findLast((round) => isReader(round.decision?.actor ?? round.outdated?.actor))
      ?.number,
    limitsReached: await limitsReached(engine, state, node),
  };
}

function stepOf({ step, id }: StepNode): string {
  return taskOf(step) ? (step.id ?? id) : id;
}

function stateOf({ state, node }: Subject): Review['state'] {
  if (state.halt || isFinished(state.status)) return 'closed';
  if (openRound(node)) return 'open';
  return ['not_started', 'running', 'retrying', 'waiting'].includes(node.status) ? 'reworking' : 'closed';
}

function describeRound({ state, node }: Subject, round: Round, isReader: (actor?: Actor) => boolean): ReviewRound {
  const { number, iteration, prompt, evidence } = round;
  const before = node.rounds[basedOn(node, number) - 1]?.evidence;
  const treesOf = ({ trees }: Evidence): string => trees.map(({ checkout, tree }) => `${checkout}\0${tree}`).join('\0');
  const hasCode = evidence.trees.length > 0;
  return {
    number,
    iteration,
    openedAt: new Date(round.openedAt).toISOString(),
    prompt,
    checks: viewRoundChecks(state, round),
    candidates: viewCandidates(state, round),
    basedOn: basedOn(node, number),
    compareFrom: compareFrom(node, number, isReader),
    notes: roundNotes(state, node, round),
    hasCode,
    isComplete: isComplete(evidence),
    noFilesChanged: hasCode && before !== undefined && isComplete(evidence) && treesOf(before) === treesOf(evidence),
    commits: commitsOf(evidence),
    ...roundWork(state, node, round),
    problems: evidence.problems ?? [],
    warnings: roundWarnings({ state, node }, round),
    decision: decisionOf(node, round),
    outdated: round.outdated?.reason,
    outdatedBy: round.outdated?.cause,
  };
}

export function decisionOf(node: StepNode, { decision }: Round): ReviewDecision | undefined {
  if (!decision) return undefined;
  const { kind, actor, input, fromRound } = decision;
  const made = { kind, by: actor.name, at: new Date(decision.at).toISOString(), fromRound };
  const { pushBack } = formsOf(node.step);
  const field = kind === 'pushed-back' ? pushBack?.textField : undefined;
  const text = field === undefined || !Object.hasOwn(input, field) ? undefined : input[field];
  if (field === undefined || typeof text !== 'string') return { ...made, input, comments: [] };
  const { note, comments } = parseComments(text);
  return { ...made, input: { ...input, [field]: note }, comments };
}
