import { fleet, sharedLimit } from '../../cluster/placement/fleet.ts';
import { queueName } from '../../run/queue-key.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunRow } from '../../store/store.ts';
import { Failure } from '../../values/failure.ts';

export interface Queue {
  readonly name: string;
  /** In the settings, as opposed to being a workflow's default queue. */
  readonly isDeclared: boolean;
  readonly limit: number;
  readonly running: readonly RunRow[];
  readonly queuedCount: number;
}

/** The declared queues and those in use, by name. */
export async function listQueues(engine: Engine): Promise<Queue[]> {
  const declared = engine.host.settings.queueLimits;
  const machines = await fleet(engine);
  const rows = await engine.store.listRuns({ statuses: ['running', 'queued'] });
  return [...new Set([...declared.keys(), ...rows.map(({ queue }) => queue)])].sort().map((name) => {
    const runs = rows.filter(({ queue }) => queue === name);
    const running = runs.filter(({ status }) => status === 'running');
    // Workflows of one name in several projects have a default queue each.
    const keys = runs.length > 0 ? [...new Set(runs.map(({ queueKey }) => queueKey))] : [name];
    const limit = keys.reduce((sum, key) => sum + sharedLimit(engine, machines, key), 0);
    return { name, isDeclared: declared.has(name), limit, running, queuedCount: runs.length - running.length };
  });
}

export async function firstInQueue({ store }: Engine, queue: string): Promise<RunRow> {
  const [key = queue, ...others] = (await store.busyQueues()).filter((each) => queueName(each) === queue);
  if (others.length > 0) {
    throw new Failure(`workflows in several directories have a queue named ${queue}; choose a run with --dag-run`);
  }
  const [head] = await store.listQueued(key, 1);
  if (!head) throw new Failure(`no dag-run found in queue ${queue}`);
  return head;
}
