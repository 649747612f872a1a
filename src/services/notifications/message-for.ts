import { join } from 'node:path';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import type { Notification } from '../../notify/message.ts';
import type { RunOrigin } from '../../run/events.ts';
import type { Notice } from '../../run/notice.ts';
import { nodeOf } from '../../run/state.ts';
import { basedOn } from '../../run/views/round-history.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { derivedId } from '../../runtime/host/ids.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { readPlaces } from '../../runtime/journal/read-places.ts';
import type { Delivery } from '../../store/outbox.ts';
import { fullName, tagOf } from '../../workflow/full-name.ts';
import { stemOf } from '../../workflow/source/workflow-source.ts';
import { cockpitUrl } from './read-setup.ts';

/** The workflow file and the workspace whose rules apply. For a child run they are its root's. */
export async function audienceOf({ store }: Engine, notice: Notice): Promise<{ workflow: string; workspace?: string }> {
  const { run } = notice;
  const [created] = run.key === run.root.key ? [] : await store.events(run.root.key, 0, 1);
  const { file, labels }: Pick<RunOrigin, 'file' | 'labels'> = created ? JSON.parse(created).origin : run;
  return { workflow: fullName(stemOf(file), tagOf(run.root.name)), workspace: workspaceOf(labels) };
}

export function workspaceOf(labels: readonly string[]): string | undefined {
  return labels.find((label) => label.startsWith('workspace='))?.slice('workspace='.length);
}

export async function messageFor(engine: Engine, { id, channel, body }: Delivery): Promise<Notification> {
  const notice: Notice = JSON.parse(body);
  const logDir = (await readPlaces(engine.store, notice.run.key))?.logDir;
  const here = (logs: readonly string[]): string[] => (logDir ? logs.map((log) => join(logDir, join('/', log))) : []);
  return {
    ...notice,
    steps: notice.steps.map((step) => ({ ...step, logs: here(step.logs) })),
    deliveryId: derivedId(id, channel),
    baseUrl: cockpitUrl(engine),
    workspace: (await audienceOf(engine, notice)).workspace,
    // A message without the size is better than none.
    change: await sizeOfChange(engine, notice).catch(() => undefined),
  };
}

async function sizeOfChange(engine: Engine, { run, task }: Notice): Promise<string | undefined> {
  const row = task && (await engine.store.run(run.key));
  if (!task || !row) return undefined;
  const { state } = await Journal.open(engine, row);
  await fetchFiles(engine, state, 'evidence');
  const { readChange } = await import('../review/read-change.ts');
  const subject = { state, node: nodeOf(state, task.node) };
  const since = async (from: number): Promise<string | undefined> => {
    const { files } = await readChange(subject, { from, to: task.round });
    const changed = files.filter(({ change }) => change !== 'unchanged' && change !== 'missing');
    // A listed patch repeats its checkout's change, and a listed log is no part of it.
    const counted = (['tree', 'patch', 'artifact'] as const)
      .map((origin) => changed.filter((file) => file.origin === origin && file.format !== 'log'))
      .find((some) => some.length > 0);
    if (!counted) return undefined;
    const sum = (side: 'added' | 'removed'): number => counted.reduce((total, file) => total + file[side], 0);
    return `${counted.length} ${counted.length === 1 ? 'file' : 'files'}, +${sum('added')} −${sum('removed')}`;
  };
  const whole = await since(0);
  if (!whole || task.round === 1) return whole;
  const earlier = basedOn(subject.node, task.round);
  return `${whole} (since round ${earlier}: ${(await since(earlier)) ?? 'no change'})`;
}
