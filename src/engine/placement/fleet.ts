import { hostname } from 'node:os';
import type { Labels, Site } from '../../run/placement.ts';
import type { Engine, Host } from '../engine.ts';

/** What a worker or a scheduler says of itself to the other machines. */
interface Introduction extends Site {
  readonly host: string;
  readonly startedAt: number;
  /** Its `queues.config`. */
  readonly queues: readonly (readonly [name: string, limit: number])[];
  readonly worker?: { readonly id: string; readonly maxActiveRuns: number; readonly isDraining?: boolean };
}

export interface Member extends Introduction {
  readonly process: string;
}

export type WorkerMember = Member & { readonly labels: Labels; readonly worker: NonNullable<Member['worker']> };

export async function introduce({ presence, site, host }: Engine, worker?: Member['worker']): Promise<void> {
  if (!presence || !site) return;
  const startedAt = Math.round(performance.timeOrigin);
  const self: Introduction = { ...site, host: hostname(), startedAt, queues: declaredLimits(host), worker };
  await presence.describe(JSON.parse(JSON.stringify(self)));
}

/** The workers and schedulers that are up. */
export async function fleet({ store }: Engine): Promise<Member[]> {
  const processes = (await store.processes.leases?.list()) ?? [];
  return processes.flatMap(({ id, details }) =>
    details.filesystem ? { ...(details as unknown as Introduction), process: id } : [],
  );
}

export function isWorker(member: Member): member is WorkerMember {
  return member.worker !== undefined;
}

export function takesRuns(member: Member): boolean {
  return !member.worker?.isDraining;
}

/** The lowest that anyone declares, so that a limit holds on machines whose own config lacks it. */
export function sharedLimit({ host }: Engine, members: readonly Member[], queue: string): number {
  const declared = [...declaredLimits(host), ...members.flatMap(({ queues }) => queues)].filter(
    ([name]) => name === queue,
  );
  if (declared.length > 0) return Math.min(...declared.map(([, limit]) => limit));
  return host.settings.queuesEnabled ? 1 : Number.POSITIVE_INFINITY;
}

function declaredLimits({ settings }: Host): Introduction['queues'] {
  return settings.queuesEnabled ? [...settings.queueLimits] : [];
}
