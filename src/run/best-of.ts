import { Refusal } from '../values/failure.ts';
import type { BestOf } from '../workflow/step.ts';
import { noteReplacedFiles } from './apply-binding.ts';
import type { Decision } from './events.ts';
import type { EvidenceTree } from './evidence.ts';
import type { ShownChecks } from './judgement.ts';
import type { Loop, Round, StepNode } from './node.ts';
import type { Spend } from './spend.ts';
import type { RunState } from './state.ts';
import { addGraph, reset } from './transitions.ts';
import { replaceFiles, WORKSPACE, workspaceOf } from './workspace.ts';

// A step with `best_of` is a loop whose items are its candidates. Each is an ordinary agent step, which works on a copy
// of the workspace. Once one is chosen its files are the workspace's, and it alone does the step's later work, there.

/** A candidate as a round offered it. These fields are stored for good. */
export interface OfferedCandidate {
  /** From 1. */
  readonly number: number;
  readonly name: string;
  /** Why it did not pass. */
  readonly error?: string;
  readonly files: EvidenceTree;
  readonly checks: ShownChecks;
  readonly durationMs: number;
  readonly spend?: Spend;
}

export function bestOfIn({ step: { body } }: StepNode): BestOf | undefined {
  return body.kind === 'foreach' ? body.bestOf : undefined;
}

export function candidatesOf({ pass }: StepNode): StepNode[] {
  return pass.loop?.items.flatMap(({ nodes }) => [...nodes.values()]) ?? [];
}

export function numberOf({ graph }: StepNode): number {
  return (graph.item?.index ?? 0) + 1;
}

/** The node that does a step's work: its chosen candidate, or else itself. */
export function workerOf(node: StepNode): StepNode {
  return node.winner ?? node;
}

/** Whether this is a candidate, and another was chosen. Its agent never works again. */
export function hasLost(node: StepNode): boolean {
  const winner = node.graph.item?.loop.owner.winner;
  return winner !== undefined && winner !== node;
}

/** The step among whose candidates this task has to choose. */
export function awaitingChoice(task: StepNode): StepNode | undefined {
  return task.dependencies.find((node) => bestOfIn(node) && !node.winner && node.pass.result?.outcome === 'succeeded');
}

/** Gives a new loop's candidates their copies. A version that no earlier copy had keeps a stale directory from being used. */
export function copyWorkspace(state: RunState, loop: Loop): void {
  const { base, tree } = workspaceOf(state).snapshot;
  loop.copiedTree = tree;
  for (const node of candidatesOf(loop.owner)) node.copy = { base, tree, version: state.position };
}

/** Starts the chosen candidate again, in its old loop. The others stay as they ended. */
export function resumeWinner(state: RunState, owner: StepNode, winner: StepNode): void {
  const loop = winner.graph.item?.loop;
  if (!loop) return;
  owner.pass.loop = loop;
  const { logs, result } = winner.pass;
  if (logs) winner.previous = { logs, memory: result?.memory };
  Object.assign(winner, { iteration: owner.iteration, cleared: 0 });
  loop.stopped = false;
  reset(state, new Set([winner]));
  for (const graph of loop.items) addGraph(state, graph);
}

export function chooseCandidate(state: RunState, owner: StepNode, number: number): void {
  const winner = candidatesOf(owner)[number - 1];
  if (!winner?.copy) throw new Error(`the journal chooses candidate ${number}, which "${owner.id}" does not have`);
  replaceFiles(workspaceOf(state), winner.copy);
  noteReplacedFiles(state, owner);
  winner.copy = undefined;
  owner.winner = winner;
  owner.pass.published = winner.pass.published;
  state.resets += 1;
}

/** From here on, the round is as if it had shown that candidate alone. */
export function applyChoice(state: RunState, task: StepNode, number: number): void {
  const owner = awaitingChoice(task);
  const round = task.rounds.at(-1);
  if (!owner || !round) throw new Error(`the journal chooses a candidate at "${task.id}", which offers none`);
  Object.assign(round, showing(round, number), { chosen: number });
  chooseCandidate(state, owner, number);
}

/** The round with one candidate's files and checks as its own. */
export function showing(round: Round, number: number): Round {
  const { files, checks } = offered(round, number);
  const others = round.evidence.trees.filter(({ checkout }) => checkout !== WORKSPACE);
  return { ...round, evidence: { ...round.evidence, trees: [files, ...others] }, checks: [checks] };
}

/** The candidate that is meant when none is named: the chosen one, or the only one that passed. */
export function impliedCandidate({ number, candidates, chosen }: Round): number | undefined {
  if (!candidates || chosen) return chosen;
  const [only, another] = candidates.filter(({ error }) => error === undefined);
  if (only && !another) return only.number;
  throw new Refusal('invalid', `round ${number} has several candidates, so name one: ${listOf(candidates)}`);
}

/** Makes a decision choose a candidate, if its round offers any. No decision means that it is stored already. */
export function withCandidate(task: StepNode, decision: Decision | undefined, asked?: number): Decision | undefined {
  const round = task.rounds.at(-1);
  const candidate = asked ?? (round && impliedCandidate(round));
  if (!round || candidate === undefined) return decision;
  const { error } = offered(round, candidate);
  if (!decision && candidate !== round.chosen)
    throw new Refusal('conflict', `candidate ${round.chosen} was already chosen`);
  if (error !== undefined && decision?.type === 'task.completed')
    throw new Refusal('invalid', `candidate ${candidate} did not pass (${error}); push it back, or choose another`);
  const canChoose = decision?.type === 'task.completed' || decision?.type === 'task.pushed-back';
  return canChoose ? { ...decision, candidate } : decision;
}

function offered({ number: round, candidates }: Round, number: number): OfferedCandidate {
  const found = candidates?.[number - 1];
  if (found) return found;
  const rest = candidates ? `candidate ${number}; it has ${listOf(candidates)}` : 'candidates';
  throw new Refusal('invalid', `round ${round} has no ${rest}`);
}

function listOf(candidates: readonly OfferedCandidate[]): string {
  return candidates
    .map(({ number, name, error }) => `${number} (${name}${error === undefined ? '' : ', which did not pass'})`)
    .join(', ');
}
