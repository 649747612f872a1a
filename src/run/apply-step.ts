import type { StepFact, Timed } from './events.ts';
import { DIRECTOR, nodeOf, type RunState } from './state.ts';
import { setStatus, settle, wake } from './transitions.ts';

export function applyStepFact(state: RunState, event: Timed<StepFact>): void {
  if (event.type === 'child.decided') {
    const caller = state.nodes.get(event.node);
    if (caller) wake(state, caller);
    return;
  }
  const node = nodeOf(state, event.node);
  switch (event.type) {
    case 'step.paused':
      if (event.before === 'retry') node.pass.retries += 1;
      else Object.assign(node.pass, { repeatIndex: node.pass.repeatIndex + 1, items: undefined });
      node.pass.stage = { is: 'paused', until: event.until };
      setStatus(state, node, event.before === 'retry' ? 'retrying' : 'running');
      state.paused.add(node);
      break;
    case 'step.suspended':
      node.pass.stage = { is: 'suspended' };
      // The director is not something that a person can decide, so it never shows as waiting.
      setStatus(state, node, node.id === DIRECTOR ? 'succeeded' : 'waiting');
      break;
    case 'step.ended':
      settle(state, node, event, event.at);
      break;
  }
}
