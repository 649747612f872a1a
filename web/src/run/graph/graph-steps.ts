import type { Node } from '../../../../src/api/schemas/nodes.ts';
import type { Step } from '../../../../src/api/schemas/steps.ts';
import { shownStatus } from '../../components/Status.tsx';
import { formatDuration } from '../../format/time.ts';
import type { GraphStep } from './layout.ts';

const KINDS: Record<Step['kind'], string> = {
  run: 'command',
  exec: 'command',
  action: 'action',
  router: 'router',
  task: 'human task',
  child: 'child run',
  foreach: 'for each',
  director: 'model',
};

export function kindOf(step: Step): string {
  const provider = step.executorConfig?.config.provider;
  if (step.action === 'harness.run' && typeof provider === 'string') return provider;
  return (step.kind === 'action' ? step.action : step.call) ?? KINDS[step.kind];
}

/** A step as a workflow declares it. */
export function declaredStep(step: Step): GraphStep {
  const { name, depends, repeatPolicy: policy, rewindTo } = step;
  return {
    name,
    status: 'not_started',
    detail: kindOf(step),
    dependsOn: depends,
    repeat: policy && (policy.limit ? `up to ${policy.limit}×` : `repeat ${policy.repeat}`),
    pushBack: rewindTo === undefined ? undefined : { to: rewindTo, label: 'request changes' },
  };
}

/** A step as it stands in a run, with how often each of its loops has gone round. */
export function nodeStep(node: Node): GraphStep {
  const { repeat, pushBack, ...declared } = declaredStep(node.step);
  const repeats = node.startedAt ? (node.attempts.at(-1)?.repeatIndex ?? 0) + 1 : 0;
  const limit = node.step.repeatPolicy?.limit;
  const progress = limit ? `${repeats} of ${limit}` : `${repeats}×`;
  const sentBack = node.rounds.filter((round) => round.decision?.kind === 'pushed-back').length;
  const took = node.finishedAt && node.durationMs !== undefined ? ` · ${formatDuration(node.durationMs)}` : '';
  return {
    ...declared,
    status: shownStatus(node),
    detail: declared.detail + took,
    repeat: repeat && (node.limitReached ? 'limit reached' : repeats > 0 ? progress : repeat),
    pushBack: pushBack && sentBack > 0 ? { ...pushBack, label: `sent back ${sentBack}×` } : pushBack,
  };
}
