import { checkKeys } from '../shapes/checks.ts';
import type { Field } from '../source/field.ts';
import { type Check, type Checks, isCodingAgent, type StepBody } from '../step.ts';
import type { LoadContext } from './load-context.ts';
import { refuseOutsideGraph } from './task-body.ts';

const DEFAULT_ATTEMPTS = 4;

/** In a workspace an agent has checks even if it names none, since a secret or a hook may keep its work from landing. */
export function loadChecks(step: Field, name: string, body: StepBody, context: LoadContext): Checks | undefined {
  const written = Object.keys(checkKeys).filter((key) => step.get(key));
  const refusal = whyRefused(step, body, context);
  if (refusal) for (const key of written) step.at(key).error(`${key} ${refusal}`);
  if (refusal || (written.length === 0 && !context.root.get('workspace')?.value)) return undefined;

  const asksWhenStuck = step.string('when_stuck') === 'ask';
  if (asksWhenStuck) refuseOutsideGraph(step.at('when_stuck'), 'when_stuck: ask', context);
  const baseline = step.get('baseline');
  if (typeof baseline?.value === 'string') {
    if (baseline.value !== 'ask') baseline.error('baseline must be true, false or ask');
    else if (step.get('approval')) baseline.error('baseline: ask cannot be used together with approval');
    else refuseOutsideGraph(baseline, 'baseline: ask', context);
  }
  return {
    list: (step.get('checks')?.items() ?? []).flatMap((item) => loadCheck(item, name, context) ?? []),
    maxAttempts: step.number('max_attempts') ?? DEFAULT_ATTEMPTS,
    protect: (step.get('protect')?.items() ?? []).map(loadGlob),
    asksWhenStuck,
    hasBaseline: baseline?.value !== false,
    asksOnRedBaseline: baseline?.value === 'ask' || undefined,
  };
}

function whyRefused(step: Field, body: StepBody, { handlerKind }: LoadContext): string | undefined {
  if (!isCodingAgent({ body })) return 'is only for harness.run; to repeat another step, use repeat_policy';
  if (handlerKind) return `cannot be used in handler_on.${handlerKind}, which has one attempt`;
  return step.get('repeat_policy') ? 'cannot be used together with repeat_policy; keep one of them' : undefined;
}

function loadCheck(item: Field, name: string, { catalog, root }: LoadContext): Check | undefined {
  if (typeof item.value === 'string') return { kind: 'command', text: item.value.trim() };
  const [run, critic] = [item.trimmed('run'), item.get('critic')];
  const sandbox = item.get('sandbox')?.value === false ? false : undefined;
  if (run && !critic) return { kind: 'command', text: run, sandbox };
  if (run || !critic) return item.error('a check needs either run or critic');
  // A critic always has a directory: its copy of the change.
  const place = { location: critic, step: { name, working_dir: '.' }, root: root.object };
  const inputs = critic.tryOrReport(() => catalog.get('harness.run')?.load(critic.object, place));
  return inputs && { kind: 'critic', inputs, sandbox };
}

function loadGlob(item: Field): string {
  const glob = item.text.trim().replace(/^\.\/|\/$/g, '');
  if (glob === '' || /^[/!~]|\$\{|(^|\/)\.\.(\/|$)/.test(glob)) {
    item.error(`protect takes plain globs inside the repository, such as tests/**, and not "${item.text}"`);
  }
  return glob;
}
