import { runWorker } from '../../src/cluster/workers/worker.ts';
import { isUrgentRoute } from '../../src/run/placement.ts';
import { DueRuns } from '../../src/services/queues/due-runs.ts';
import { QueueServer } from '../../src/services/queues/queue-server.ts';
import { registerScheduler } from '../../src/services/runs/resume.ts';
import { MemoryBroker } from './broker.ts';
import { EventLoop } from './clock.ts';
import { EngineProcess } from './engine-process.ts';
import { LeaseTable } from './leases.ts';
import { Machine } from './machine.ts';
import { Random } from './random.ts';

/** What can befall a commit. `lose-answer` and `outage` make it, and report that it failed. */
export const FAULTS = ['kill-before', 'kill-after', 'lose-answer', 'refuse', 'outage', 'terminate', 'kill-keeper'];
/** With workers, the process may also lose the network, freeze, or go down with its machine. */
export const CLUSTER_FAULTS = [...FAULTS, 'cut-off', 'freeze', 'crash'];

/** One for each machine. Either label can be had on two of them. */
const WORKER_LABELS = [{ a: 'yes' }, { b: 'yes' }, { a: 'yes', b: 'yes' }];
/** The longest outlasts a lease. */
const OUTAGES_MS = [5, 300, 300, 25_000];
const SILENCES_MS = [300, 8000, 17_000, 25_000];

/** Everything around the engine, for one simulation. */
export class World {
  loop = new EventLoop();
  leases = new LeaseTable(this.loop);
  broker = new MemoryBroker(this.loop);
  processes = [];
  /** Every command that was started, in order. */
  launches = [];
  /** By key, oldest first: what the commits have said of each run. */
  runs = new Map();
  trace = [];
  violations = [];
  commits = 0;
  faults = [];
  outageEnds = 0;
  /** Only if the run has a workspace. */
  repository = undefined;
  /** How often the rarer things have happened, to show that a set of seeds reaches them. */
  counts = { parkings: 0, lostLeases: 0, takeovers: 0, limits: 0, excusedOverlaps: 0, handEdits: 0 };

  /** `faultAt` is given the number and the changes of each commit. `planted` breaks a part on purpose: see `planted.ts`. */
  constructor({ seed, host, database, faultAt, scenario, planted, tellsStory }) {
    Object.assign(this, { host, database, faultAt, scenario, planted, tellsStory, random: new Random(seed, 'world') });
    // Apart, so that a seed in which no agent meets a limit plays out as it would without them.
    this.limitRandom = new Random(seed, 'limits');
    this.hasWorkers = host.settings.databaseUrl !== undefined;
    const labels = this.hasWorkers ? WORKER_LABELS.slice(0, 2 + this.random.below(2)) : [{}];
    this.machines = labels.map((_, index) => new Machine(this, `m${index}`));
    for (const [index, machine] of this.hasWorkers ? this.machines.entries() : [])
      this.keepWorker(machine, { id: machine.name, labels: labels[index], maxActiveRuns: this.random.pick([1, 1, 2]) });
  }

  note(text) {
    if (this.tellsStory) this.trace.push(`${String(this.loop.elapsed).padStart(6)} ${text}`);
  }

  violate(text) {
    this.violations.push(text);
    this.note(`VIOLATION: ${text}`);
  }

  /** The store as a machine sees it, with no delays or faults. */
  connect(machine = this.machines[0]) {
    const real = this.hasWorkers
      ? this.leases.seenFrom(machine)
      : { living: async (ids) => ids.filter((id) => machine.isAlive(id)) };
    const processes = this.planted.processes?.(real) ?? real;
    return { processes, store: this.database.connect({ processes, roots: this.host.settings.paths }) };
  }

  spawn(name, command, machine = this.machines[0], worker = undefined) {
    const process = new EngineProcess(this, name, machine, worker);
    process.clock.after(0, () => process.run(command));
    return process;
  }

  startScheduler() {
    return this.spawn('scheduler', async (engine, { stopping: { signal } }) => {
      const unregister = await registerScheduler(engine);
      const queues = new QueueServer(engine, signal, () => {});
      const dueRuns = new DueRuns(engine);
      for (; !signal.aborted; await engine.clock.sleep(250))
        await Promise.all([queues.adoptInterrupted(), queues.startQueued(), dueRuns.serve()]).catch(() => {});
      await unregister();
    });
  }

  /** Starts a worker, and another some time after each has gone: soon enough to adopt its steps, or after its lease. */
  keepWorker(machine, settings) {
    const work = (engine, process) => {
      const { signal: draining } = process.stopping;
      const leaving = this.random.chance(0.5) ? draining : new AbortController().signal;
      const broker = this.broker.connect(process, () => this.scenario?.isOutrun?.(process, this.faults.length > 0));
      machine.addWorker(process);
      return runWorker(engine, this.planted.broker?.(broker) ?? broker, { draining, leaving }).finally(() => {
        process.hasRetired = true;
      });
    };
    this.spawn('worker', work, machine, settings).onDeath = () =>
      this.loop.after(this.random.pick([50, 2000, 25_000]), () => this.keepWorker(machine, settings));
  }

  nextFault(changes) {
    const fault = this.faultAt(++this.commits, changes);
    if (fault) this.faults.push(fault);
    return fault;
  }

  launched(launch) {
    const [run] = launch.key.split('.');
    const rivals = this.launches.filter(
      ({ key, machine, result }) => !result && machine !== launch.machine && key.startsWith(run),
    );
    if (this.tellsStory) this.note(`${launch.machine} launches ${this.nameOf(run)}${launch.key.slice(run.length)}`);
    if (rivals.some(({ isOutOfReach }) => !isOutOfReach))
      this.violate(`steps of ${this.nameOf(run)} ran on two machines at once`);
    else if (rivals.length > 0) this.counts.excusedOverlaps += 1;
    this.launches.push(launch);
  }

  committed(process, changes, fault) {
    for (const { key, claim, summary, dispatch } of changes) {
      const run = this.runs.get(key) ?? {};
      if (claim && run.isDriven && run.owner && run.owner.machine !== process.machine) this.counts.takeovers += 1;
      if (summary?.isParked && run.isDriven) this.counts.parkings += 1;
      if (claim) run.owner = claim.owner === process.entry.id ? process : undefined;
      if (summary) run.status = summary.status;
      if (summary) run.isDriven = summary.status === 'running' && !summary.isParked;
      if (dispatch !== undefined) run.takesSlot = dispatch !== null && !isUrgentRoute(dispatch.route);
      this.runs.set(key, run);
    }
    if (this.tellsStory) this.note(`${process.name} commits ${this.describe(changes)}${fault ? ` [${fault}]` : ''}`);
    if (process.worker) this.checkLimit(process);
    this.announce(process, changes);
    if (fault) this.inflict(fault, process);
  }

  /** A child that goes with its parent takes no slot, and nor does a parked run that is woken to be stopped. */
  checkLimit(process) {
    const runs = [...this.runs.values()].filter((run) => run.owner === process && run.isDriven && run.takesSlot);
    if (runs.length > process.worker.maxActiveRuns) this.violate(`${process.name} drives more runs than its limit`);
  }

  /** Other processes hear late. PostgreSQL tells them which runs have changed, and SQLite only that some have. */
  announce(author, changes) {
    const runs = new Map(changes.map(({ key, expectedSeq, events }) => [key, expectedSeq + events.length]));
    const isRoutine = changes.every(({ summary, claim }) => !summary && !claim);
    author.clock.after(0, () => author.hear({ runs, isRoutine, isForeign: false }));
    const news = this.hasWorkers ? { runs, isRoutine, isForeign: true } : undefined;
    for (const other of this.processes)
      if (other !== author && !other.isDead) other.clock.after(this.random.below(30), () => other.hear(news));
  }

  inflict(fault, process) {
    const { random, loop } = this;
    if (fault === 'kill-after') process.die('is killed after that commit');
    if (fault === 'terminate') process.clock.after(0, () => process.stopping.abort());
    if (fault === 'outage') this.outageEnds = loop.elapsed + random.pick(OUTAGES_MS);
    if (fault === 'cut-off') process.fallSilent(random.pick(SILENCES_MS));
    if (fault === 'freeze') process.freeze(random.pick(SILENCES_MS));
    if (fault === 'crash') loop.after(random.below(20), () => process.machine.crash());
    if (fault === 'kill-with-keeper') {
      loop.after(100, () => process.die('is killed with its keeper'));
      loop.after(100, () => process.keeper.exit());
    }
    if (fault === 'kill-keeper') {
      const keeper = random.pick(process.machine.keepers.filter(({ isDead }) => !isDead));
      if (keeper) loop.after(random.below(20), () => keeper.exit());
    }
  }

  nameOf(key) {
    return `run ${[...this.runs.keys()].indexOf(key)}`;
  }

  describe(changes) {
    const brief = (text) => {
      const { type, node, operation, outcome, status } = JSON.parse(text);
      return [type, node, operation, outcome, status].filter(Boolean).join(' ');
    };
    return changes.map(({ key, events }) => `${this.nameOf(key)}: ${events.map(brief).join(', ')}`).join('; ');
  }
}
