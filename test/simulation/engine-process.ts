import { KeeperLauncher } from '../../src/process/keeper-launcher.ts';
import { launchListDir } from '../../src/process/orphans.ts';
import { closeEngine, openEngine } from '../../src/services/engine/open-engine.ts';
import { carryOn } from '../../src/services/runs/resume.ts';
import { Failure, StoreFailure } from '../../src/values/failure.ts';
import { Keeper } from './keeper.ts';
import { privateCheckouts } from './private-checkouts.ts';
import { randomModel, sharedFiles, workspace } from './stand-ins.ts';

const program = { entry: 'reprise' };
const STORE_CALLS = [
  ...['events', 'run', 'findRun', 'findDescendant', 'listRuns', 'busyQueues', 'listQueued', 'pinned', 'definition'],
  ...['schedulers', 'addScheduler', 'removeScheduler'],
];
const DISPATCH_CALLS = ['get', 'groups', 'unrelayed', 'occupied', 'countAhead', 'markRelayed', 'reroute'];
const LEASE_CALLS = ['take', 'renew', 'end', 'list'];

const unreachable = () => new StoreFailure('cannot use the store: simulated fault', { cause: 'simulated' });

/** A simulated process with a real engine in it. Once it is dead, its timers never fire and its store never answers. */
export class EngineProcess {
  stopping = new AbortController();
  listeners = new Set();
  /** When it died, froze or lost the network, and until when. */
  silence = { from: 0, until: 0 };

  /** A `worker` has the settings of one. */
  constructor(world, name, machine, worker) {
    Object.assign(this, { world, machine, worker, name: `${name}#${world.processes.length}` });
    this.entry = machine.addProcess({ kill: () => this.die('goes down with its machine') });
    this.system = machine.systemOf(this.entry);
    this.clock = this.system.clock;
    world.processes.push(this);
  }

  get isDead() {
    return this.clock.isDead;
  }

  /** Runs a command to its end, as `reprise` would. */
  async run(command) {
    this.world.note(`${this.name} starts on ${this.machine.name}`);
    let engine: Awaited<ReturnType<typeof openEngine>>;
    try {
      engine = await this.open();
      await command(engine, this);
    } catch (error) {
      if (!(error instanceof Failure)) this.world.violate(`${this.name} crashed: ${error.stack}`);
      this.world.note(`${this.name} fails: ${error.message}`);
    }
    if (engine) await closeEngine(engine);
    this.die('exits');
  }

  die(how) {
    if (this.isDead) return;
    this.world.note(`${this.name} ${how}`);
    this.clock.isDead = true;
    this.fallSilent(Number.POSITIVE_INFINITY);
    this.machine.processes.delete(this.entry.pid);
    // The system closes a dead process's pipes at once.
    this.keeper?.hangUp();
    this.onDeath?.();
  }

  freeze(ms) {
    this.clock.frozenUntil = this.fallSilent(ms);
  }

  /** The store and the job queue are out of its reach for so long. Returns when that ends. */
  fallSilent(ms) {
    const { elapsed } = this.world.loop;
    const { from, until } = this.silence;
    this.silence = { from: elapsed < until ? from : elapsed, until: Math.max(until, elapsed + ms) };
    return this.silence.until;
  }

  silentForMs() {
    const { elapsed } = this.world.loop;
    return elapsed < this.silence.until ? elapsed - this.silence.from : 0;
  }

  /** Makes a call over the network: it has a turn of its own, may be late, and fails in an outage. */
  remote(call) {
    return (...args) =>
      new Promise((resolve, reject) => {
        const { random, loop } = this.world;
        this.clock.after(random.chance(0.3) ? random.below(6) : 0, () => {
          if (loop.elapsed < Math.max(this.world.outageEnds, this.silence.until)) reject(unreachable());
          else resolve(call(...args));
        });
      });
  }

  /** A call of git can meet a fault as a commit can. Those of the store's answers do nothing here. */
  async callGit() {
    const fault = this.world.nextFault([]);
    if (fault) this.world.note(`${this.name} calls git [${fault}]`);
    if (fault?.startsWith('kill-') && fault !== 'kill-keeper') this.die('is killed while git runs');
    else if (fault) this.world.inflict(fault, this);
    await this.clock.sleep(this.world.random.below(8));
  }

  hear(news) {
    for (const listener of this.listeners) listener(news);
  }

  open() {
    const { world, machine, clock } = this;
    const { host, planted } = world;
    const system = planted.system?.(this.system, world) ?? this.system;
    const launcher = new KeeperLauncher(system, {
      dir: '/keepers',
      listDir: world.hasWorkers ? launchListDir(host.settings.paths.data, machine.home) : undefined,
      spawn: () => {
        this.keeper = new Keeper(machine, clock);
        return { child: this.keeper.child, privateDir: '/private' };
      },
    });
    const log = ({ level, message }) => {
      if (this.isDead || level === 'info') return;
      world.note(`${this.name} says: ${message.split('\n')[0]}`);
      if (message.startsWith('the lease has ended')) world.counts.lostLeases += 1;
      if (message.startsWith('unexpected error')) world.violate(message);
    };
    const worker = { ...host.settings.worker, ...this.worker, ...planted.worker, filesystem: machine.name };
    const store = this.connect();
    const options = {
      system,
      isWorker: this.worker !== undefined,
      store: planted.store?.(store) ?? store,
      launcher: planted.launcher?.(launcher) ?? launcher,
      workspace: async () => workspace,
      privateCheckouts: async () => (planted.git ?? ((git) => git))(privateCheckouts(this)),
      openModels: async () => randomModel(world.random, clock),
      startCarryOn: async (key) => {
        const start = () => world.spawn('carry-on', (engine) => carryOn(engine, key), machine);
        world.loop.after(world.random.below(80), start);
      },
      cluster: { openRun: () => sharedFiles },
    };
    return openEngine({ ...host, settings: { ...host.settings, worker } }, program, { log }, options);
  }

  connect() {
    const { world } = this;
    const { store, processes } = world.connect(this.machine);
    const remote = (target, names) => {
      const calls = {};
      for (const name of names) calls[name] = this.remote((...args) => target[name](...args));
      return calls;
    };
    const { leases } = processes;
    return Object.assign(remote(store, STORE_CALLS), {
      commit: this.remote((changes) => this.commit(store, changes)),
      dispatches: leases && remote(store.dispatches, DISPATCH_CALLS),
      runTimes: remote(store.runTimes, ['outdated', 'due']),
      keyValues: remote(store.keyValues, ['get', 'put', 'delete', 'list']),
      processes: {
        ...remote(processes, ['living']),
        leases: leases && { ...remote(leases, LEASE_CALLS), home: leases.home },
      },
      // A simulated agent reports nothing until it ends.
      spending: { lastNoted: async () => undefined },
      outbox: store.outbox,
      roots: world.host.settings.paths,
      watch: (listener) => {
        this.listeners.add(listener);
        return () => this.listeners.delete(listener);
      },
      async close() {},
    });
  }

  async commit(store, changes) {
    const fault = this.world.nextFault(changes);
    if (fault === 'refuse') throw unreachable();
    if (fault === 'kill-before') this.die('is killed before a commit');
    else {
      await store.commit(changes);
      this.world.committed(this, changes, fault);
    }
    // The answer is late for a process that is frozen, and never reaches one that is dead.
    if (fault) await this.clock.nextTurn();
    if (fault === 'lose-answer' || fault === 'outage' || fault === 'cut-off') throw unreachable();
  }
}
