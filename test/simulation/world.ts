import { EventEmitter } from 'node:events';
import { carryOn } from '../../src/engine/requests/resume.ts';
import { ModelChain } from '../../src/models/model-chain.ts';
import { QueueServer } from '../../src/scheduler/queues.ts';
import { Clock } from './clock.ts';
import { EngineProcess } from './engine-process.ts';
import { Machine } from './machine.ts';
import { Random } from './random.ts';

/** What can befall a commit. `lose-answer` and `outage` make it, and report that it failed. */
export const FAULTS = ['kill-before', 'kill-after', 'lose-answer', 'refuse', 'outage', 'terminate', 'kill-keeper'];

/** Everything around the engine, for one simulation. */
export class World {
  clock = new Clock();
  machine = new Machine(this);
  processes = [];
  trace = [];
  violations = [];
  commits = 0;
  faults = [];
  outageEnds = 0;

  /** `faultAt` is given the number of each commit. */
  constructor({ seed, host, database, faultAt, tellsStory }) {
    Object.assign(this, { host, database, faultAt, tellsStory, random: new Random(seed, 'world') });
    this.clock.install();
    this.machine.install((key) => {
      const child = Object.assign(new EventEmitter(), { unref() {} });
      this.clock.after(1, () => child.emit('spawn'));
      this.clock.after(this.random.below(80), () => this.spawn('carry-on', (engine) => carryOn(engine, key)));
      return child;
    });
    ModelChain.prototype.complete = (request, { signal }) => this.reply(request, signal);
  }

  note(text) {
    this.trace.push(`${String(this.clock.elapsed).padStart(6)} ${text}`);
  }

  violate(text) {
    this.violations.push(text);
  }

  spawn(name, command) {
    const process = new EngineProcess(this, name);
    void process.run(command);
    return process;
  }

  startScheduler() {
    return this.spawn('scheduler', async (engine, { stopping: { signal } }) => {
      await engine.store.addScheduler(engine.id);
      const queues = new QueueServer(engine, signal, () => {});
      for (; !signal.aborted; await this.clock.sleep(250))
        await Promise.all([queues.adoptInterrupted(), queues.startQueued()]).catch(() => {});
      await engine.store.removeScheduler(engine.id);
    });
  }

  nextFault() {
    const fault = this.faultAt(++this.commits);
    if (fault) this.faults.push(fault);
    return fault;
  }

  committed(process, changes, fault) {
    if (this.tellsStory) this.note(`${process.name} commits ${this.describe(changes)}${fault ? ` [${fault}]` : ''}`);
    for (const other of this.processes.filter((each) => each !== process && !each.isDead))
      this.clock.after(this.random.below(30), () => other.onForeignCommit?.());
    if (fault === 'outage') this.outageEnds = this.clock.elapsed + this.random.pick([5, 300, 300, 25_000]);
    if (fault === 'kill-keeper') {
      const keeper = this.random.pick(this.machine.keepers.filter(({ isDead }) => !isDead));
      if (keeper) this.clock.after(this.random.below(20), () => this.machine.endKeeper(keeper));
    }
  }

  describe(changes) {
    const brief = (text) => {
      const { type, node, operation, outcome, status } = JSON.parse(text);
      return [type, node, operation, outcome, status].filter(Boolean).join(' ');
    };
    const keys = this.database.keys();
    return changes.map(({ key, events }) => `run ${keys.indexOf(key)}: ${events.map(brief).join(', ')}`).join('; ');
  }

  async reply({ messages }, signal) {
    const { random } = this;
    await this.clock.sleep(random.below(50));
    signal.throwIfAborted();
    const settle = ['set_task_status', { task: 'goal', status: 'completed', reason: 'Seen.' }];
    const choices = [[['s0']], [['s1']], [['s0'], ['s1']], [['ask_user', { question: 'Well?' }]], [settle], [settle]];
    const calls = random.pick(choices).map(([name, args = {}], index) => ({
      id: `c${messages.length}_${index}`,
      name,
      arguments: JSON.stringify(args),
    }));
    return { message: { role: 'assistant', text: '', calls } };
  }
}
