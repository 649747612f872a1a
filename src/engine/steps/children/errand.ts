import { dirname, resolve } from 'node:path';
import type { Errand } from '../../../run/lanes.ts';
import { type Loop, type StepNode, withEnclosing } from '../../../run/node.ts';
import type { RunState } from '../../../run/state.ts';
import { textOf } from '../../../values/json-text.ts';
import { resolveText } from '../../../values/resolve.ts';
import type { Step } from '../../../workflow/step.ts';
import { declaredScope } from '../../environment/run-scope.ts';
import { derivedId } from '../../ids.ts';
import type { ChildCall } from './run-child.ts';

export async function errandOf(node: StepNode, call: ChildCall, child: RunState): Promise<Errand> {
  const path = withEnclosing(node).map(({ id, step, graph: { item } }) =>
    item ? [step.name, itemNames(item.loop)[item.index]] : [id],
  );
  const item = call.item === undefined ? path[0]?.[1] : derivedId(call.item, 0);
  return {
    lane: derivedId(path, call.workflow, call.item, child.origin.selector),
    item,
    dirs: await directoriesOf(child),
    hasAgent: stepsOf(child).some(isCodingAgent),
  };
}

export function isCodingAgent({ body }: Step): boolean {
  return body.kind === 'action' && body.action === 'harness.run';
}

const names = new WeakMap<Loop['entries'], string[]>();

/** By key or else by value, never by position: the list may be another after a push-back. */
function itemNames({ owner: { step }, entries }: Loop): string[] {
  const known = names.get(entries);
  if (known) return known;
  const hasKeys = step.body.kind === 'foreach' && step.body.key !== undefined;
  const seen = new Map<string, number>();
  const made = entries.map(({ key, value }) => {
    const text = hasKeys ? key : textOf(value);
    const repeats = seen.get(text) ?? 0;
    seen.set(text, repeats + 1);
    return derivedId(text, repeats);
  });
  names.set(entries, made);
  return made;
}

/** Its `working_dir`s, as far as they can be resolved without its machine. One that calls others could work anywhere. */
export async function directoriesOf(run: RunState): Promise<string[]> {
  const { workflow, origin } = run;
  const variables = new Map([...origin.params.values, ...Object.entries(origin.variables ?? {})]);
  const scope = { ...declaredScope(workflow, origin.params), variables };
  const resolved = (text: string): Promise<string> => resolveText(text, scope).catch(() => text);
  for (const { name, value } of workflow.env) variables.set(name, await resolved(value));
  const pathOf = async (written: string, base?: string): Promise<string | undefined> => {
    const path = (await resolved(written)).replace(/^~/, '$HOME');
    if (path.startsWith('$')) return path;
    if (path.startsWith('/')) return resolve(path);
    return base?.startsWith('/') ? resolve(base, path) : base;
  };

  const steps = stepsOf(run);
  const root = workflow.workingDir ? await pathOf(workflow.workingDir, dirname(origin.file)) : undefined;
  const dirs = await Promise.all(steps.map(({ workingDir }) => (workingDir ? pathOf(workingDir, root) : root)));
  const callsOthers = steps.some(({ body }) => body.kind === 'child' && body.mode === 'run');
  return [...new Set([...dirs, callsOthers ? '$' : undefined])].filter((dir) => dir !== undefined);
}

function stepsOf({ workflow }: RunState): Step[] {
  const withBody = (step: Step): Step[] => [
    step,
    ...(step.body.kind === 'foreach' ? step.body.steps.flatMap(withBody) : []),
  ];
  return [...workflow.steps, ...Object.values(workflow.handlers)].flatMap(withBody);
}
