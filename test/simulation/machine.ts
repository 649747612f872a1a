import { ORPHAN_CHECK_MS } from '../../src/cluster/workers/watch-orphans.ts';
import { identify, isAlive } from '../../src/process/identity.ts';
import { ProcessClock } from './clock.ts';
import { MemoryFiles } from './files.ts';

/** One machine: its files, and its table of processes. */
export class Machine {
  files = new MemoryFiles();
  processes = new Map();
  keepers = [];
  /** The processes that have begun to work as workers. */
  workers = [];
  boots = 0;
  started = 0;

  constructor(world, name) {
    Object.assign(this, { world, name, uptime: world.random.below(1_000_000) });
    this.table = {
      entry: (pid) => this.processes.get(pid),
      all: () => [...this.processes.values()],
      environment: (pid) => this.processes.get(pid)?.mark ?? '',
      bootId: () => `${name}-${this.boots}`,
      signalGroup: (group) => {
        const target = this.processes.get(group);
        if (target?.stop) target.stop();
        else if (target) world.violate('a process that is no step was signalled');
      },
    };
  }

  /** Processes with the same home can adopt each other's steps. */
  get home() {
    return this.table.bootId();
  }

  /** Ids are reused as soon as they are free. `kill` is what a crash of the machine does to the process. */
  addProcess({ kill, stop, mark }) {
    let pid = 100;
    while (this.processes.has(pid)) pid++;
    const started = String(++this.started);
    const entry = { pid, parent: 1, group: pid, started, isZombie: false, kill, stop, mark, id: '' };
    this.processes.set(pid, entry);
    entry.id = identify(pid, this.table);
    return entry;
  }

  /** The `OperatingSystem` of one process. */
  systemOf({ pid }) {
    const clock = new ProcessClock(this.world.loop, this.uptime);
    return { clock, files: this.files, processes: { ...this.table, ownPid: pid } };
  }

  isAlive(id) {
    return isAlive(id, this.table);
  }

  /**
   * The one limit of leases: a command whose keeper has died is out of reach until a worker on its machine has had time
   * to notice. The checks excuse such a command, and no other.
   */
  orphan(launches) {
    if (!this.world.hasWorkers || launches.length === 0) return;
    for (const launch of launches) launch.isOutOfReach = true;
    for (const worker of this.workers) this.bringInReach(worker, launches, ORPHAN_CHECK_MS);
  }

  addWorker(worker) {
    this.workers.push(worker);
    const orphans = this.world.launches.filter(({ machine, isOutOfReach }) => isOutOfReach && machine === this.name);
    if (orphans.length > 0) this.bringInReach(worker, orphans, 0);
  }

  /** The worker's own clock waits while it is frozen, and stops when it dies. */
  bringInReach(worker, launches, ms) {
    worker.clock.after(ms + 1, () => {
      for (const launch of launches) if (!launch.result && !worker.hasRetired) launch.isOutOfReach = false;
    });
  }

  /** Every process dies, keepers first so that they note nothing, and the machine starts again. */
  crash() {
    for (const keeper of this.keepers) keeper.exit();
    for (const { kill } of [...this.processes.values()]) kill();
    this.boots += 1;
  }
}
