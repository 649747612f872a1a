import type { JsonObject } from '../values/json.ts';
import { mergePublished } from '../values/outputs/publish.ts';
import { bind, noteReplacedFiles, reopen } from './apply-binding.ts';
import { acceptShownChecks } from './apply-checks.ts';
import { noteNews, releaseChildren } from './apply-child.ts';
import { applyChoice } from './best-of.ts';
import { shownChange } from './binding.ts';
import type { Decision, StepFact, Timed } from './events.ts';
import { halt } from './halt.ts';
import { applyReturn } from './landing.ts';
import { remember } from './lessons/lessons.ts';
import type { RoundDecision } from './node.ts';
import { pushBack } from './push-back.ts';
import { applyBaselineDecision } from './red-baseline.ts';
import { DIRECTOR, nodeOf, type RunState } from './state.ts';
import { isSuccess } from './status.ts';
import { setStatus, settle, wake, widenSelection } from './transitions.ts';
import { goBackTo } from './workspace.ts';

export function applyStepFact(state: RunState, event: Timed<StepFact>): void {
  if (event.type === 'child.decided') {
    const caller = state.nodes.get(event.node);
    if (caller) wake(state, caller);
    // Older journals have no `via`. They have no `drive` operations either, so all their children are due anyway.
    if (event.via) noteNews(state, event.via);
    if (event.child) state.decidedRuns.add(event.child);
    return;
  }
  const node = nodeOf(state, event.node);
  switch (event.type) {
    case 'step.paused':
      if (event.before === 'retry') node.pass.retries += 1;
      else Object.assign(node.pass, { repeatIndex: node.pass.repeatIndex + 1, items: undefined });
      if (event.before === 'repeat') releaseChildren(state, node);
      node.pass.stage = { is: 'paused', until: event.until };
      setStatus(state, node, event.before === 'retry' ? 'retrying' : 'running');
      state.paused.add(node);
      break;
    case 'step.suspended':
      node.pass.stage = { is: 'suspended', heldBy: event.heldBy };
      // The director is not something that a person can decide, so it never shows as waiting.
      setStatus(state, node, node.id === DIRECTOR ? 'succeeded' : 'waiting');
      break;
    case 'step.returned':
      applyReturn(state, node, event);
      widenSelection(state);
      break;
    case 'step.ended':
      if (event.status === 'rejected' && node.pass.result?.isRejected) halt(state, { cause: 'rejected', at: event.at });
      settle(state, node, event, event.at);
      if (isSuccess(event.status) && node.graph !== state.handlers)
        bind(state, node, node.pass.result?.approvedTrees ?? [], event.at);
      break;
  }
}

export function applyDecision(state: RunState, event: Timed<Decision>): void {
  if (event.type === 'decision.refused') {
    state.refusals.push({ node: event.node, actor: event.actor, reason: event.reason, at: event.at });
    return;
  }
  const node = nodeOf(state, event.node);
  if ('candidate' in event && event.candidate) applyChoice(state, node, event.candidate);
  const round = node.rounds.at(-1);
  const record = (kind: RoundDecision['kind'], input: JsonObject, fromRound?: number): void => {
    if (round) round.decision = { kind, actor: event.actor, at: event.at, input, ...(fromRound && { fromRound }) };
  };
  switch (event.type) {
    case 'task.completed':
      record('completed', event.input);
      if (round?.isBeforeWork && applyBaselineDecision(state, node, event)) break;
      acceptShownChecks(state, round?.checks);
      node.pass.published = mergePublished(node.pass.published ?? {}, event.published);
      settle(state, node, { status: 'succeeded' }, event.at);
      if (round) bind(state, node, shownChange(state, node, round), event.at);
      break;
    case 'round.outdated':
      reopen(state, node, { reason: event.reason, at: event.at, actor: event.actor });
      return;
    case 'task.pushed-back': {
      record('pushed-back', event.input, event.fromRound);
      if (state.workspace && event.lessons) remember(state.workspace.lessons, event.lessons);
      if (round?.isBeforeWork && applyBaselineDecision(state, node, event)) break;
      pushBack(state, node, event);
      if (!event.fromRound || !state.workspace) break;
      goBackTo(state.workspace, node.rounds[event.fromRound - 1]);
      noteReplacedFiles(state, node.graph.nodes.get(event.target) ?? node);
      break;
    }
    case 'task.rejected':
      record('rejected', event.reason ? { reason: event.reason } : {});
      halt(state, { cause: 'rejected', at: event.at });
      settle(state, node, { status: 'rejected', error: event.reason }, event.at);
      return;
  }
  const loop = node.graph.item?.loop;
  if (loop) wake(state, loop.owner);
  widenSelection(state);
}
