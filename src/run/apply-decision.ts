import type { JsonObject } from '../values/json.ts';
import { mergePublished } from '../values/outputs/publish.ts';
import type { Decision, Timed } from './events.ts';
import { halt } from './halt.ts';
import type { RoundDecision } from './node.ts';
import { pushBack } from './push-back.ts';
import { widenSelection } from './reset.ts';
import { nodeOf, type RunState } from './state.ts';
import { settle, wake } from './transitions.ts';

export function applyDecision(state: RunState, event: Timed<Decision>): void {
  if (event.type === 'decision.refused') {
    state.refusals.push({ node: event.node, actor: event.actor, reason: event.reason, at: event.at });
    return;
  }
  const node = nodeOf(state, event.node);
  const record = (kind: RoundDecision['kind'], input: JsonObject): void => {
    const round = node.rounds.at(-1);
    if (round) round.decision = { kind, actor: event.actor, at: event.at, input };
  };
  switch (event.type) {
    case 'task.completed':
      record('completed', event.input);
      node.pass.published = mergePublished(node.pass.published ?? {}, event.published);
      settle(state, node, { status: 'succeeded' }, event.at);
      break;
    case 'task.pushed-back':
      record('pushed-back', event.input);
      pushBack(state, node, event);
      break;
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
