import type { Engine } from '../../runtime/context/engine.ts';
import { forkRun } from '../../services/runs/fork.ts';
import { Failure } from '../../values/failure.ts';
import type { Form } from '../../workflow/form.ts';
import type { Invocation } from '../invocation.ts';
import { printFork } from '../print/fork-lines.ts';
import { printError } from '../print/output.ts';
import { fillForm } from './fill-form.ts';
import type { ReviewScreen } from './review-screen.ts';

/** What the menu offers only for a run that has a workspace. */
export function workspaceKeys({
  entry,
  pushBack,
  hasWorkspace,
  readWholeChange,
}: ReviewScreen): Record<string, string> {
  return {
    ...(readWholeChange && { w: 'whole change' }),
    ...(hasWorkspace && pushBack && { l: 'teach a lesson' }),
    ...(hasWorkspace && pushBack && entry.task.round > 1 && { b: 'go back to a round' }),
    ...(hasWorkspace && entry.run.key === entry.root.key && { f: 'fork' }),
  };
}

/** Returns nothing if the person backs out, or leaves it empty. */
export async function askRound(title: string, last: number): Promise<number | undefined> {
  const round = { type: 'integer', title: `${title}, 1 to ${last}`, minimum: 1, maximum: last } as const;
  const form: Form = { type: 'object', properties: { round }, additionalProperties: false };
  const draft = new Map<string, string>();
  return (await fillForm(form, draft)) && draft.has('round') ? Number(draft.get('round')) : undefined;
}

/** The review stays open, whatever comes of it. */
export async function askFork(
  call: Invocation,
  engine: Engine,
  { entry: { root, task } }: ReviewScreen,
): Promise<void> {
  const round = await askRound('Fork at round', task.round);
  if (round === undefined) return;
  try {
    printFork(call, await forkRun(engine, { run: root, round, step: task.node, actor: call.actor }), round);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    printError(`Refused: ${error.message}`);
  }
}
