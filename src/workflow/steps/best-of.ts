import type { Field } from '../source/field.ts';
import { type BestOf, isCodingAgent, type Step, type StepBody } from '../step.ts';
import type { LoadContext, LoadedStep, StepOperation } from './load-context.ts';
import { loadContinueOn } from './policies.ts';

const MAX_CANDIDATES = 9;

/** The call of each candidate: the step's own, with one entry of `best_of` laid over its `with`. */
export function candidateCalls(step: Field, call: StepOperation): StepOperation[] {
  if (call.kind !== 'action') return [];
  return (step.get('best_of')?.items() ?? []).map((entry) => ({
    ...call,
    inputs: call.inputs.mapOf([...call.inputs.entries(), ...entry.entries()]),
  }));
}

/** Refuses `best_of` where the step itself cannot have candidates. */
export function checkBestOf(
  { step, field, call }: LoadedStep,
  { root, type, handlerKind, isVisible }: LoadContext,
): void {
  const written = field.get('best_of');
  if (!written || !call) return;
  const count = written.items().length;
  const faults: [isFault: unknown, message: string][] = [
    [!isCodingAgent(step), 'is only for harness.run'],
    [count < 2 || count > MAX_CANDIDATES, `takes from 2 to ${MAX_CANDIDATES} candidates`],
    [!root.get('workspace')?.value, 'gives each candidate a copy of the workspace: add `workspace: true` at the root'],
    [handlerKind ?? isVisible ?? type === 'agent', 'cannot be used in a handler, a foreach or an agent DAG'],
    [step.repeat, 'cannot be used together with repeat_policy; use checks'],
    [step.approval, 'cannot be used together with approval; put a human.task after the step'],
    [step.checks?.asksOnRedBaseline, 'cannot be used together with baseline: ask'],
    [step.container === 'root', "cannot use the root's container, which has one workspace; give the step its own"],
    [
      /^[/~$]|(^|\/)\.\.(\/|$)/.test(step.workingDir ?? ''),
      'needs a working_dir that is relative, and in the workspace',
    ],
    [
      step.stdout.artifact ?? step.stderr.artifact,
      'cannot copy a stream to an artifact, which every candidate would write',
    ],
  ];
  for (const [isFault, message] of faults) if (isFault) written.error(`best_of ${message}`);
}

/** The steps as they run: one with `best_of` becomes a loop with an item for each candidate. */
export function withCandidates(loaded: readonly LoadedStep[]): Step[] {
  const steps = loaded.map(({ step }) => step);
  return loaded.map(({ step, field, candidates }) => {
    if (!candidates?.length) return step;
    const chooser = chooserOf(step, steps, field.at('best_of'));
    return asLoop(step, candidates, { chooser, asksWhenStuck: step.checks?.asksWhenStuck ?? false });
  });
}

/** Choosing replaces the workspace's files, so no other step may work on them from the start until the choice. */
function chooserOf(step: Step, steps: readonly Step[], field: Field): BestOf['chooser'] {
  const dependents = ({ name }: Step): Step[] => steps.filter(({ depends }) => depends.includes(name));
  const after = reachable(step, dependents);
  const before = reachable(step, ({ depends }) => steps.filter(({ name }) => depends.includes(name)));
  const beside = steps.find((other) => !after.has(other) && !before.has(other));
  if (beside)
    field.error(`best_of replaces the workspace's files, so "${beside.name}" must come before or after this step`);

  const review = [...after].find((other) => other !== step && (other.body.kind === 'task' || other.approval));
  if (!review) {
    if (step.checks?.asksWhenStuck) field.error('best_of with when_stuck: ask needs a human.task after the step');
    return step.checks?.list.some(({ kind }) => kind === 'critic') ? 'critic' : 'first';
  }
  const afterReview = reachable(review, dependents);
  const between = [...after].find((other) => other !== step && !afterReview.has(other));
  if (between) {
    const advice = 'move it after the review, or make it one of the checks';
    field.error(`best_of has no files for "${between.name}" until "${review.name}" has chosen a candidate; ${advice}`);
  } else if (review.body.kind !== 'task' || review.preconditions.length > 0) {
    field.error(`best_of is decided by "${review.name}", which must be a human.task with no preconditions`);
  }
  return 'person';
}

function reachable(start: Step, neighbours: (step: Step) => Step[]): Set<Step> {
  const found = new Set([start]);
  for (const step of found) for (const neighbour of neighbours(step)) found.add(neighbour);
  return found;
}

/** The loop keeps what concerns the step's place in the graph, and the candidates get all else. */
function asLoop(step: Step, bodies: readonly StepBody[], bestOf: BestOf): Step {
  const { name, id, description, depends, workingDir, env, preconditions, continueOn, mailOnError, mergesLogs } = step;
  const steps = bodies.map(
    (body): Step => ({
      ...step,
      ...{ name: nameOf(body), body, depends: [], preconditions: [], mailOnError: false },
      continueOn: loadContinueOn(undefined),
      checks: step.checks && { ...step.checks, asksWhenStuck: false },
    }),
  );
  const items = steps.map((candidate) => candidate.name);
  return {
    ...{ name, id, description, depends, workingDir, env, preconditions, continueOn, mailOnError, mergesLogs },
    body: { kind: 'foreach', items, as: 'candidate', maxConcurrent: items.length, steps, collect: new Map(), bestOf },
    ...{ stdout: {}, stderr: {}, output: { declared: [] }, timeoutSec: 0 },
  };
}

function nameOf(body: StepBody): string {
  const { provider, model } = body.kind === 'action' ? body.inputs : {};
  return [provider, model].filter((part) => typeof part === 'string' && !part.includes('$')).join(':') || 'agent';
}
