import {
  applyDriftCheck,
  applyRemoteDrift,
  applySnapshot,
  beginSnapshot,
  noteWork,
  supersede,
} from './apply-binding.ts';
import { noteShownChecks, recordChecks } from './apply-checks.ts';
import { applyChildStarted, releaseChildren } from './apply-child.ts';
import { bestOfIn, chooseCandidate, copyWorkspace, resumeWinner } from './best-of.ts';
import { shownChange } from './binding.ts';
import type { EventOf, Intent, ProgressFact, Result, StepEnding, Timed } from './events.ts';
import { stopLoop } from './halt.ts';
import { noteInterruption } from './interruptions.ts';
import { type Loop, type Round, type Stage, type StepNode, withEnclosing } from './node.ts';
import { bindForAttempt } from './placement.ts';
import { reopenLoop } from './redo.ts';
import { asksForMore } from './repeat.ts';
import { noteSharedTree } from './shared-trees.ts';
import { closeOperation, nodeOf, type Operation, openOperation, type RunState } from './state.ts';
import { dropLoop, isHalted, recheckReadiness, reset, setStatus, startItems } from './transitions.ts';
import { applyWorkspaceResult } from './workspace.ts';

const kinds: Record<Intent['type'], Operation['kind']> = {
  'preconditions.started': 'preconditions',
  'attempt.started': 'attempt',
  'check.started': 'check',
  'round.started': 'round',
  'drift-check.started': 'drift-check',
  'snapshot.started': 'snapshot',
  'workspace.started': 'workspace',
};

export function applyIntent(state: RunState, event: Timed<Intent>): void {
  const { attempt } = state;
  const node = event.node === undefined ? undefined : nodeOf(state, event.node);
  const kind = kinds[event.type];
  const approvals = event.type === 'snapshot.started' ? event.approvals : undefined;
  const purpose = event.type === 'workspace.started' ? event.purpose : undefined;
  const number = openOperation(state, { kind, node, approvals, purpose, startedAt: event.at });
  if (attempt && state.workflow.workspace) attempt.workspacePurpose = purpose ?? 'open';
  if (approvals) beginSnapshot(state, approvals);
  if (!node || !attempt) return;

  const { pass } = node;
  if (state.ready.has(node)) state.lastLaunchAt = event.at;
  setStatus(state, node, 'running');
  // A drift check comes before the step's work, so it leaves the pass as it is.
  if (kind === 'drift-check') return;
  if (kind !== 'round') noteWork(state, node);
  pass.startedAt ??= event.at;
  pass.logs ??= { attemptId: attempt.id, attemptStartedAt: attempt.startedAt, at: event.at, operation: number };
  if (kind === 'attempt') {
    bindForAttempt(state, node);
    pass.resumed = pass.result?.outcome === 'waiting';
    pass.woken = false;
    if (pass.reopensLoop) reopenLoop(state, node);
    else if (!pass.resumed) dropLoop(state, node);
    const iteration = node.iteration;
    node.attempts.push({
      operation: number,
      iteration,
      repeatIndex: pass.repeatIndex,
      logs: pass.logs,
      startedAt: event.at,
      loop: pass.loop,
      treeBefore: (node.copy ?? state.workspace?.snapshot)?.tree,
    });
  }
  if (event.type === 'round.started') pass.limitReached = event.limitReached;
  pass.stage = { is: 'working' };
}

export function applyResult(state: RunState, event: Timed<Result>): void {
  const operation = closeOperation(state, event.operation);
  const { node } = operation;
  if (node && event.type === 'attempt.ended') recordAttempt(state, node, event);
  if (node && event.type === 'check.ended') (node.step.checks ? recordChecks : recordCheck)(node, event);
  if (event.type === 'attempt.ended' && event.memory !== undefined) state.memories.push(event.memory);
  if (operation.cancelled === 'discarded') {
    state.discardedOperations -= 1;
  } else if (event.type === 'drift-check.ended') {
    applyDriftCheck(state, operation, event);
  } else if (event.type === 'snapshot.ended') {
    applySnapshot(state, event);
  } else if (event.type === 'workspace.ended') {
    applyWorkspaceResult(state, operation, event);
  } else if (!node) {
    if (state.attempt && event.type === 'preconditions.ended') state.attempt.preconditions = event;
  } else if (event.type === 'round.opened') {
    noteInterruption(node, operation, event);
    openNextRound(state, node, event);
  } else {
    noteInterruption(node, operation, event);
    node.pass.stage = stageAfter(node, event, operation);
    state.due.add(node);
    if (event.type === 'attempt.ended') applyChildApprovals(state, node, event);
  }
}

/** An approval in a child run, given or pending, also applies to the steps after the calling step. */
function applyChildApprovals(state: RunState, node: StepNode, event: EventOf<'attempt.ended'>): void {
  const { outcome, agentDirs, approvedTrees, remoteDrift, at } = event;
  node.pass.outdatedChildren = undefined;
  const asksPerson = outcome === 'waiting' && !event.unavailableAgent;
  if (agentDirs && (asksPerson || approvedTrees)) supersede(state, node, agentDirs);
  if (remoteDrift) applyRemoteDrift(state, node, remoteDrift, at);
}

function recordAttempt(state: RunState, node: StepNode, event: EventOf<'attempt.ended'>): void {
  const record = node.attempts.findLast((attempt) => attempt.operation === event.operation);
  // Only the pass keeps what was published, so that a long repeat does not hold every attempt's output in memory.
  const result = { ...event, published: undefined, memory: undefined };
  if (record) Object.assign(record, { endedAt: event.at, result, memory: event.memory });
  for (const dir of event.agentDirs ?? []) {
    for (const each of withEnclosing(node)) each.agentDirs = (each.agentDirs ?? new Set<string>()).add(dir);
  }
  for (const dir of event.workingDirs ?? []) state.workingDirs.set(dir, state.attempt?.filesystem);
  for (const tree of event.sharedTrees ?? []) noteSharedTree(state, node, tree);
}

function recordCheck({ step, attempts }: StepNode, event: EventOf<'check.ended'>): void {
  const { verdict, error, output, logEnds } = event;
  const record = attempts.findLast(({ operation }) => operation < event.operation);
  const condition = step.repeat?.condition;
  if (!record?.result || !step.repeat || !condition || condition.kind === 'route') return;
  // The check's output follows the attempt's in the log, and is read with it.
  if (logEnds) record.result = { ...record.result, logEnds };
  if (verdict === 'aborted') return;
  const passed = verdict !== 'error' && !asksForMore(step.repeat, record.result, verdict);
  record.check = { command: condition.text.trim(), passed, error, output };
}

type StepResult = Exclude<
  Result,
  { type: 'round.opened' | 'drift-check.ended' | 'snapshot.ended' | 'workspace.ended' }
>;

function stageAfter(node: StepNode, event: StepResult, operation: Operation): Stage {
  const concluded = (ending: StepEnding): Stage => ({ is: 'concluded', ending });
  // `continue_on` never tolerates a task or approval that failed to open: nobody has approved the work.
  const mayBeTolerated = node.step.body.kind !== 'task' && event.type !== 'round.failed';
  const failed = (error?: string): Stage =>
    concluded({ status: 'failed', error, tolerated: (mayBeTolerated && node.step.continueOn.failure) || undefined });
  switch (event.type) {
    case 'attempt.ended':
      node.pass.result = event;
      node.pass.published = event.published;
      if (!event.unavailableAgent) node.pass.outage = undefined;
      return { is: 'attempted' };
    case 'check.ended':
      if (!event.unavailableAgent) node.pass.outage = undefined;
      return {
        is: 'checked',
        verdict: event.verdict,
        error: event.error,
        unresolved: event.unresolved,
        unavailableAgent: event.unavailableAgent,
      };
    case 'round.failed':
      return operation.cancelled ? concluded({ status: 'aborted' }) : failed(event.error);
    case 'preconditions.ended':
      node.pass.policies = event.paces;
      if (event.verdict === 'met') return { is: 'cleared' };
      if (event.verdict === 'error') return failed(event.error);
      return concluded({ status: event.verdict === 'unmet' ? 'skipped' : 'aborted', error: event.error });
  }
}

function openNextRound(state: RunState, node: StepNode, event: EventOf<'round.opened'>): void {
  const { prompt, artifacts, evidence, checks, at } = event;
  state.roundCount += 1;
  const round: Round = {
    number: node.rounds.length + 1,
    operation: event.operation,
    iteration: node.iteration,
    openedAt: at,
    prompt,
    artifacts,
    evidence,
    checks,
    ...(event.candidates && { candidates: event.candidates }),
    ...(node.step.checks && node.attempts.length === 0 && { isBeforeWork: true }),
  };
  node.rounds.push(round);
  if (!round.isBeforeWork) noteShownChecks(state, checks);
  const checkouts = shownChange(state, node, round).map(({ checkout }) => checkout);
  supersede(state, node, checkouts);
  node.pass.stage = undefined;
  releaseChildren(state, node);
  setStatus(state, node, 'waiting');
  if (isHalted(state, node)) state.due.add(node);
}

export function applyProgress(state: RunState, event: Timed<ProgressFact>): void {
  const operation = state.operations.get(event.operation);
  const owner = operation?.node;
  // Even a discarded operation's child exists, and has to be stopped.
  if (owner && event.type === 'child.started') applyChildStarted(state, owner, event);
  if (operation && event.type === 'wait.started') operation.wait = { until: event.until, isOver: false };
  if (operation?.wait && event.type === 'wait.ended') operation.wait = { ...operation.wait, isOver: true };
  if (!owner || operation.cancelled === 'discarded') return;
  const record = owner.attempts.findLast((attempt) => attempt.operation === event.operation);
  switch (event.type) {
    case 'candidate.chosen':
      chooseCandidate(state, owner, event.candidate);
      break;
    case 'loop.opened': {
      if (owner.winner) {
        resumeWinner(state, owner, owner.winner);
        if (record) record.loop = owner.pass.loop;
        break;
      }
      const loop: Loop = { owner, entries: event.items, items: [], tally: { active: 0, waiting: 0 }, stopped: false };
      owner.pass.loop = loop;
      if (record) record.loop = loop;
      startItems(state, loop);
      if (bestOfIn(owner)) copyWorkspace(state, loop);
      break;
    }
    case 'loop.stopped':
      if (owner.pass.loop) stopLoop(state, owner.pass.loop);
      break;
    case 'children.timed-out':
      operation.childrenTimedOut = true;
      break;
    case 'fan-out.opened':
      owner.pass.items = event.items;
      break;
    case 'child.started': {
      const { child, params } = event;
      const link = { ...child, params, operation: event.operation, repeatIndex: owner.pass.repeatIndex };
      state.children.byCall.set(event.slot, child.id);
      owner.pass.children.set(child.id, link);
      if (!record) break;
      record.children ??= [];
      record.children.push(link);
      break;
    }
    case 'step.chosen': {
      if (state.halt) break;
      const node = nodeOf(state, event.node);
      node.generation += 1;
      node.chosen = { ...event.choice, at: state.position };
      reset(state, new Set([node]));
      recheckReadiness(state, [node]);
      break;
    }
  }
}
