import { setTimeout as sleep } from 'node:timers/promises';
import type { Operation } from '../../run/state.ts';
import type { Driver } from '../drive/driver.ts';
import type { OwnedRun } from '../drive/owned-run.ts';
import type { StepAttempt } from '../steps/body.ts';

const POLL_MS = 100;

/**
 * A worker's `max_active_runs`. A run that does nothing but wait for children on workers takes no slot, or parents
 * could fill every one and keep out the children that they wait for.
 */
export class Slots {
  /** The jobs in hand, and one that is being fetched. */
  taken = 0;
  /** How many children each operation waits for, by its number. */
  private readonly waits = new WeakMap<Driver, Map<number, number>>();
  /** The runs of jobs under which a step waits, with the number of such waits. */
  private readonly parents = new Map<Driver, number>();
  /** One entry for each wait that is over, and needs its run's slot back. */
  private readonly returning = new Map<object, Driver>();

  constructor(private readonly limit: number) {}

  /** Runs that want their slots back come before new ones. */
  get hasRoom(): boolean {
    const returning = new Set(this.returning.values());
    return this.busy() + [...returning].filter((driver) => this.isIdle(driver)).length < this.limit;
  }

  /** Resolves when the wait is over and the run has its slot again, or is being ended. */
  async lendDuring({ work, signal }: StepAttempt, wait: Promise<void>): Promise<void> {
    const top = topDriver(work.run, work.driver);
    const waits = this.waits.get(work.driver) ?? new Map<number, number>();
    this.waits.set(work.driver, waits);
    const note = (change: number): void => {
      add(waits, work.operation.number, change);
      add(this.parents, top, change);
    };
    note(1);
    try {
      await wait;
      this.returning.set(wait, top);
      while (!signal.aborted && this.isIdle(top) && this.busy() >= this.limit) await sleep(POLL_MS);
    } finally {
      this.returning.delete(wait);
      note(-1);
    }
  }

  private busy(): number {
    return this.taken - [...this.parents.keys()].filter((driver) => this.isIdle(driver)).length;
  }

  /** Whether the run does nothing but wait for children on workers. */
  isIdle(driver: Driver): boolean {
    const here = [...driver.dependents];
    const callers = new Set(here.map(({ journal }) => journal.state.origin.parent?.node));
    const onlyWaits = ({ number, node }: Operation): boolean =>
      this.waits.get(driver)?.has(number) ||
      (node !== undefined && (callers.has(node.id) || node.step.body.kind === 'foreach'));
    const operations = [...driver.journal.state.operations.values()];
    return !driver.isOver && operations.every(onlyWaits) && here.every((child) => this.isIdle(child));
  }
}

function topDriver({ caller }: OwnedRun, own: Driver): Driver {
  return caller?.work ? topDriver(caller.run, caller.work.driver) : own;
}

function add<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const count = (counts.get(key) ?? 0) + change;
  if (count > 0) counts.set(key, count);
  else counts.delete(key);
}
