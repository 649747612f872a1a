import type { StepNode } from '../../run/node.ts';
import type { RunState } from '../../run/state.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { upstreamOf } from '../../runtime/context/owned-run.ts';
import { readRun } from '../../runtime/journal/find-run.ts';

import type { LimitReached } from './review.ts';

/** The repeats before a task that reached their limit, including those in loop bodies and child runs. */
export async function limitsReached(engine: Engine, state: RunState, task: StepNode): Promise<LimitReached[]> {
  const found: LimitReached[] = [];

  async function visit(nodes: Iterable<StepNode>, prefix: string): Promise<void> {
    for (const { id, pass } of nodes) {
      if (pass.limitReached) found.push({ step: prefix + id, attempts: pass.repeatIndex + 1 });
      for (const item of pass.loop?.items ?? []) await visit(item.nodes.values(), prefix);
      const children = [...pass.children.values()];
      // The children of a step's earlier attempts have been superseded.
      for (const child of children.filter(({ operation }) => operation === children.at(-1)?.operation)) {
        const row = await engine.store.run(child.key);
        if (row) await visit((await readRun(engine, row)).steps.nodes.values(), `${prefix}${id}/`);
      }
    }
  }

  await visit([...upstreamOf(state).before(task), task], '');
  return found;
}
