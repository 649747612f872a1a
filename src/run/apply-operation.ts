import type { EventOf, Intent, Progress, Result, StepEnding, Timed } from './events.ts';
import { stopLoop } from './halt.ts';
import { iterationOf, type Loop, type Stage, type StepNode, withEnclosing } from './node.ts';
import { bindForAttempt } from './placement.ts';
import { dropLoop, reconsider, reset } from './reset.ts';
import { noteSharedTree } from './shared-trees.ts';
import { nodeOf, type Operation, type RunState } from './state.ts';
import { isHalted, setStatus, startItem } from './transitions.ts';

const kinds: Record<Intent['type'], Operation['kind']> = {
  'preconditions.started': 'preconditions',
  'attempt.started': 'attempt',
  'check.started': 'check',
  'round.started': 'round',
};

export function applyIntent(state: RunState, event: Timed<Intent>): void {
  const { attempt } = state;
  if (!attempt) throw new Error('work began on a run that nobody has claimed');
  state.operationCount += 1;
  const number = state.operationCount;
  const node = event.node === undefined ? undefined : nodeOf(state, event.node);
  const kind = kinds[event.type];
  state.operations.set(number, { number, kind, node, startedAt: event.at, keepers: attempt.keepers.slice(-1) });
  if (!node) return;

  const { pass } = node;
  if (state.ready.has(node)) state.lastLaunchAt = event.at;
  pass.startedAt ??= event.at;
  pass.logs ??= { attemptId: attempt.id, attemptStartedAt: attempt.startedAt, at: event.at, operation: number };
  if (kind === 'attempt') {
    bindForAttempt(state, node);
    pass.resumed = pass.result?.outcome === 'waiting';
    pass.woken = false;
    if (!pass.resumed) dropLoop(state, node);
    const iteration = iterationOf(node);
    node.attempts.push({
      operation: number,
      iteration,
      repeatIndex: pass.repeatIndex,
      logs: pass.logs,
      startedAt: event.at,
    });
  }
  if (event.type === 'round.started') pass.limitReached = event.limitReached;
  pass.stage = { is: 'working' };
  setStatus(state, node, 'running');
}

export function applyResult(state: RunState, event: Timed<Result>): void {
  const operation = state.operations.get(event.operation);
  if (!operation) throw new Error(`operation ${event.operation} ended twice`);
  state.operations.delete(operation.number);
  const { node } = operation;
  if (node && event.type === 'attempt.ended') recordAttempt(state, node, event);
  if (event.type === 'attempt.ended' && event.memory !== undefined) state.memories.push(event.memory);
  if (operation.cancelled === 'discarded') {
    state.discardedOperations -= 1;
  } else if (!node) {
    if (state.attempt && event.type === 'preconditions.ended') state.attempt.preconditions = event;
  } else if (event.type === 'round.opened') {
    openNextRound(state, node, event);
  } else {
    node.pass.stage = stageAfter(node, event, operation);
    state.due.add(node);
  }
}

function recordAttempt(state: RunState, node: StepNode, event: EventOf<'attempt.ended'>): void {
  const record = node.attempts.findLast((attempt) => attempt.operation === event.operation);
  // Only the pass keeps what was published, so that a long repeat does not hold every attempt's output in memory.
  const result = { ...event, published: undefined, memory: undefined };
  if (record) Object.assign(record, { endedAt: event.at, result });
  for (const dir of event.agentDirs ?? []) {
    for (const each of withEnclosing(node)) each.agentDirs = (each.agentDirs ?? new Set<string>()).add(dir);
  }
  for (const tree of event.sharedTrees ?? []) noteSharedTree(state, node, tree);
}

function stageAfter(node: StepNode, event: Exclude<Result, { type: 'round.opened' }>, operation: Operation): Stage {
  const concluded = (ending: StepEnding): Stage => ({ is: 'concluded', ending });
  // A question that could not be asked has not been answered, whatever `continue_on` says.
  const mayBeTolerated = node.step.body.kind !== 'task' && event.type !== 'round.failed';
  const failed = (error?: string): Stage =>
    concluded({ status: 'failed', error, tolerated: (mayBeTolerated && node.step.continueOn.failure) || undefined });
  switch (event.type) {
    case 'attempt.ended':
      node.pass.result = event;
      node.pass.published = event.published;
      return { is: 'attempted' };
    case 'check.ended':
      return { is: 'checked', verdict: event.verdict, error: event.error };
    case 'round.failed':
      return operation.cancelled ? concluded({ status: 'aborted' }) : failed(event.error);
    case 'preconditions.ended':
      node.pass.paces = event.paces;
      if (event.verdict === 'met') return { is: 'cleared' };
      if (event.verdict === 'error') return failed(event.error);
      return concluded({ status: event.verdict === 'unmet' ? 'skipped' : 'aborted', error: event.error });
  }
}

function openNextRound(state: RunState, node: StepNode, event: EventOf<'round.opened'>): void {
  const { prompt, artifacts, evidence, at } = event;
  state.roundCount += 1;
  node.rounds.push({
    number: node.rounds.length + 1,
    operation: event.operation,
    iteration: iterationOf(node),
    openedAt: at,
    prompt,
    artifacts,
    evidence,
  });
  node.pass.stage = undefined;
  setStatus(state, node, 'waiting');
  if (isHalted(state, node)) state.due.add(node);
}

export function applyProgress(state: RunState, event: Timed<Progress>): void {
  const operation = state.operations.get(event.operation);
  const owner = operation?.node;
  // Even a discarded operation's child exists, and has to be stopped.
  if (event.type === 'child.started') state.hasChildren = true;
  if (!owner || operation.cancelled === 'discarded') return;
  switch (event.type) {
    case 'loop.opened': {
      const loop: Loop = { owner, entries: event.items, items: [], tally: { active: 0, waiting: 0 }, stopped: false };
      owner.pass.loop = loop;
      const slots = owner.step.body.kind === 'foreach' ? owner.step.body.maxConcurrent : 0;
      for (let slot = 0; slot < slots; slot += 1) startItem(state, loop);
      break;
    }
    case 'loop.stopped':
      if (owner.pass.loop) stopLoop(state, owner.pass.loop);
      break;
    case 'fan-out.opened':
      owner.pass.items = event.items;
      break;
    case 'child.started':
      state.childInSlot.set(event.slot, event.child.id);
      owner.pass.children.set(event.child.id, {
        ...event.child,
        params: event.params,
        operation: event.operation,
        repeatIndex: owner.pass.repeatIndex,
      });
      break;
    case 'step.chosen': {
      if (state.halt) break;
      const node = nodeOf(state, event.node);
      node.generation += 1;
      node.chosen = { ...event.choice, at: state.position };
      reset(state, new Set([node]));
      reconsider(state, [node]);
      break;
    }
  }
}
