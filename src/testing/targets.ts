import { numberOf } from '../run/best-of.ts';
import { type StepNode, withEnclosing } from '../run/node.ts';
import type { RunState } from '../run/state.ts';
import { hasReference, resolveConsts } from '../values/references.ts';
import type { Step } from '../workflow/step.ts';
import type { Workflow } from '../workflow/workflow.ts';

/** A workflow, and the children that are known before it runs. */
export interface Subject {
  readonly workflow: Workflow;
  child(name: string): Subject | undefined;
}

/** A step that a test file can name. */
export interface Target {
  /** Such as `write`, `handler_on.exit` or `rounds/write`. */
  readonly key: string;
  /** Such as `step rounds, child round, step write`. */
  readonly label: string;
  readonly step: Step;
  /** What its part of a key may be. */
  readonly names: readonly string[];
  /** The workflow that it is written in, then those that call that one. */
  readonly subjects: readonly [Subject, ...Subject[]];
}

export function topTargets(subject: Subject): Target[] {
  return targetsIn([subject], '', '');
}

function targetsIn(subjects: Target['subjects'], keyPrefix: string, labelPrefix: string): Target[] {
  const { steps, handlers, baseHandlers } = subjects[0].workflow;
  const isSkipped = (kind: string): boolean => subjects.length > 1 && baseHandlers.some((each) => each === kind);
  return [
    ...steps.map((step) => stepTarget(step, subjects, keyPrefix, `${labelPrefix}step `)),
    ...Object.entries(handlers)
      .filter(([kind]) => !isSkipped(kind))
      .map(([kind, step]) => {
        const name = `handler_on.${kind}`;
        return { key: keyPrefix + name, label: labelPrefix + name, step, names: [name], subjects };
      }),
  ];
}

function stepTarget(step: Step, subjects: Target['subjects'], keyPrefix: string, labelPrefix: string): Target {
  const name = step.id ?? step.name;
  return { key: keyPrefix + name, label: labelPrefix + name, step, names: [name, step.name], subjects };
}

/** The workflow that a `dag.run` calls, unless it is chosen at run time, is missing, or is already calling. */
export function childOf({ step: { body }, subjects }: Target): Subject | undefined {
  if (body.kind !== 'child' || body.mode !== 'run') return undefined;
  const name = resolveConsts(body.workflow, subjects[0].workflow.consts);
  const child = hasReference(name) ? undefined : subjects[0].child(name);
  return subjects.some(({ workflow }) => workflow === child?.workflow) ? undefined : child;
}

/** The steps of its loop's body or of its child, or its candidates. */
export function partsOf(target: Target): Target[] {
  const { key, label, step, subjects } = target;
  const child = childOf(target);
  if (child) return targetsIn([child, ...subjects], `${key}/`, `${label}, child ${child.workflow.name}, `);
  if (step.body.kind !== 'foreach') return [];
  if (!step.body.bestOf)
    return step.body.steps.map((each) => stepTarget(each, subjects, `${key}/`, `${label}, body step `));
  return step.body.steps.map((each, index) => {
    const name = String(index + 1);
    return { key: `${key}/${name}`, label: `${label}, candidate ${name}`, step: each, names: [name], subjects };
  });
}

export function findTarget(targets: readonly Target[], written: string): Target | undefined {
  const whole = targets.find(({ names }) => names.includes(written));
  if (whole) return whole;
  for (const target of targets) {
    const name = target.names.find((each) => written.startsWith(`${each}/`));
    const inner = name && findTarget(partsOf(target), written.slice(name.length + 1));
    if (inner) return inner;
  }
  return undefined;
}

export function hasCandidates({ body }: Step): boolean {
  return body.kind === 'foreach' && body.bestOf !== undefined;
}

/** The key of a run's node. `runs` has the run's ancestors, by their keys in the store. */
export function keyOfNode(runs: ReadonlyMap<string, RunState>, state: RunState, node: StepNode): string {
  const { parent } = state.origin;
  const above = parent && runs.get(parent.key);
  const caller = parent && above?.nodes.get(parent.node);
  const own = withEnclosing(node).map((each) => nameOfNode(state, each));
  return [...(above && caller ? [keyOfNode(runs, above, caller)] : []), ...own.reverse()].join('/');
}

function nameOfNode({ handlers, workflow }: RunState, node: StepNode): string {
  const { step, graph } = node;
  if (graph.item && hasCandidates(graph.item.loop.owner.step)) return String(numberOf(node));
  const handler = graph === handlers && Object.entries(workflow.handlers).find(([, each]) => each.name === step.name);
  return handler ? `handler_on.${handler[0]}` : (step.id ?? step.name);
}
