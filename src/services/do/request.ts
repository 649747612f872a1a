import type { Actor } from '../../run/events.ts';
import type { RunRequest } from '../../runtime/create/new-run.ts';
import { hashOf, newId } from '../../runtime/host/ids.ts';
import { Refusal } from '../../values/failure.ts';
import type { DoPlan, Doubt } from './plan.ts';

const ID_WORDS = 4;

interface Task {
  readonly task: string;
  readonly actor: Actor;
  readonly id?: string;
}

/** The request that starts a plan. `remedy` says how the caller's interface settles a doubt. */
export function doRequest(plan: DoPlan, { task, actor, id }: Task, remedy = nameTheField): RunRequest {
  if (task.trim() === '') throw new Refusal('invalid', 'the task is empty; say what the agent should do');
  refuseDoubts(plan.doubts, remedy);
  return {
    loaded: plan.loaded,
    id: id ?? runIdFor(task),
    trigger: 'manual',
    actor,
    params: { values: [{ name: 'task', value: task }] },
    defaultWorkingDir: plan.root,
  };
}

export function refuseDoubts(doubts: readonly Doubt[], remedy: (option: Doubt['option']) => string): void {
  if (doubts.length > 0)
    throw new Refusal('invalid', doubts.map(({ option, reason }) => `${reason}. ${remedy(option)}`).join('\n'));
}

function nameTheField(option: Doubt['option']): string {
  return option === 'sandbox' ? 'To go without one, set sandbox to false' : `Set ${option}`;
}

/** An id that tells a person which task it is, in a list and in a branch's name: `make-the-importer-accept-3f9a1c`. */
export function runIdFor(task: string, unique = newId()): string {
  const words = task
    .normalize('NFD')
    .replace(/\p{Mark}/gu, '')
    .toLowerCase()
    .split(/[\s.,:;!?"()]+/);
  // Only plain words, so that no part of a key or a path that the task quotes gets into a name.
  const plain = words.filter((word) => /^[a-z]{1,13}$/.test(word)).slice(0, ID_WORDS);
  return [...plain, hashOf(unique).slice(0, 6)].join('-');
}
