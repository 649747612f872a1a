import { hostname } from 'node:os';
import type { Labels, Site } from '../../run/placement.ts';
import { limitInKey, queueName } from '../../run/queue-key.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { Host } from '../../runtime/host/host.ts';

/** What a worker or scheduler publishes about itself to the other machines. */
interface Presence extends Site {
  readonly host: string;
  readonly startedAt: number;
  /** Its `queues.config`. */
  readonly queues: readonly (readonly [name: string, limit: number])[];
  readonly worker?: { readonly id: string; readonly maxActiveRuns: number; readonly isDraining?: boolean };
}

export interface Member extends Presence {
  readonly process: string;
}

export type WorkerMember = Member & { readonly labels: Labels; readonly worker: NonNullable<Member['worker']> };

export async function publishPresence({ cluster, host, startedAt }: Engine, worker?: Member['worker']): Promise<void> {
  if (!cluster) return;
  const self: Presence = { ...cluster.site, host: hostname(), startedAt, queues: declaredLimits(host), worker };
  await cluster.lease.describe(JSON.parse(JSON.stringify(self)));
}

/** The workers and schedulers that are up. */
export async function fleet({ store }: Engine): Promise<Member[]> {
  const processes = (await store.processes.leases?.list()) ?? [];
  return processes.flatMap(({ id, details }) =>
    details.filesystem ? { ...(details as unknown as Presence), process: id } : [],
  );
}

export function isWorker(member: Member): member is WorkerMember {
  return member.worker !== undefined;
}

export function takesRuns(member: Member): boolean {
  return !member.worker?.isDraining;
}

/** The lowest limit that any machine declares for the queue, so that it also holds where the config lacks it. */
export function sharedLimit({ host }: Engine, members: readonly Member[], queueKey: string): number {
  const own = limitInKey(queueKey);
  if (own) return own;
  const declared = [...declaredLimits(host), ...members.flatMap(({ queues }) => queues)].filter(
    ([name]) => name === queueName(queueKey),
  );
  if (declared.length > 0) return Math.min(...declared.map(([, limit]) => limit));
  return host.settings.queuesEnabled ? 1 : Number.POSITIVE_INFINITY;
}

function declaredLimits({ settings }: Host): Presence['queues'] {
  return settings.queuesEnabled ? [...settings.queueLimits] : [];
}
