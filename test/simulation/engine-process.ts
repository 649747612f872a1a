import { closeEngine, Keeper } from '../../src/engine/engine.ts';
import { Post } from '../../src/engine/notifications/post.ts';
import { Failure, StoreFailure } from '../../src/values/failure.ts';

const program = { entry: 'reprise', keeper: 'keeper' };
const never = new Promise(() => {});
const READS = ['events', 'run', 'findRun', 'findDescendant', 'listRuns', 'pinned', 'busyQueues', 'listQueued'];

/** A simulated process with a real engine in it. Once it is dead, its store never answers and its keeper never hears. */
export class EngineProcess {
  isDead = false;
  stopping = new AbortController();

  constructor(world, name) {
    this.world = world;
    this.name = `${name}#${world.processes.length}`;
    this.entry = world.machine.addProcess();
    world.processes.push(this);
    const { host } = world;
    const keeper = new Keeper(program, host.settings);
    const current = keeper.current.bind(keeper);
    keeper.current = () => {
      if (!this.isDead) this.link = current();
      return this.link ?? { id: 'none' };
    };
    const log = ({ level, message }) => {
      if (this.isDead || level === 'info') return;
      world.note(`${this.name} says: ${message.split('\n')[0]}`);
      if (message.startsWith('unexpected error')) world.violate(message);
    };
    const store = this.connect();
    const parts = { host, program, store, keeper, observer: { log }, id: this.entry.id, drivers: new Map() };
    this.engine = { ...parts, post: new Post(parts) };
  }

  /** Runs a command to its end, as `reprise` would. */
  async run(command) {
    this.world.note(`${this.name} starts`);
    try {
      await command(this.engine, this);
    } catch (error) {
      if (!(error instanceof Failure)) this.world.violate(`${this.name} crashed: ${error.stack}`);
      this.world.note(`${this.name} fails: ${error.message}`);
    }
    await closeEngine(this.engine);
    this.die('exits');
  }

  die(how) {
    if (this.isDead) return never;
    this.world.note(`${this.name} ${how}`);
    this.isDead = true;
    this.stopping.abort();
    this.world.machine.processes.delete(this.entry.pid);
    this.engine.keeper.close();
    // The system closes a dead process's pipes at once.
    this.link?.child.stdin.end();
    return never;
  }

  connect() {
    const { world } = this;
    const store = world.database.connect((listener) => {
      this.onForeignCommit = listener;
      return () => {};
    });
    const failure = () => new StoreFailure('cannot use the store: simulated fault', { cause: 'simulated' });
    const turn = async () => {
      if (world.random.chance(0.3)) await world.clock.sleep(world.random.below(6));
      if (this.isDead) await never;
      if (world.clock.elapsed < world.outageEnds) throw failure();
    };
    for (const name of READS) {
      const read = store[name].bind(store);
      store[name] = (...args) => turn().then(() => read(...args));
    }
    const commit = store.commit.bind(store);
    store.commit = async (changes) => {
      await turn();
      const fault = world.nextFault();
      if (fault === 'kill-before') await this.die('is killed before a commit');
      if (fault === 'refuse') throw failure();
      await commit(changes);
      world.committed(this, changes, fault);
      if (fault === 'kill-after') await this.die('is killed after that commit');
      if (fault === 'terminate') this.stopping.abort();
      if (fault === 'lose-answer' || fault === 'outage') throw failure();
    };
    store.close = async () => {};
    return store;
  }
}
