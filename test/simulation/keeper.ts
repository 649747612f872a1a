import { EventEmitter } from 'node:events';
import { appendTo } from '../../src/process/files.ts';
import { isLapsed, leaseLeft } from '../../src/process/lease.ts';
import { failedLaunch } from '../../src/process/protocol.ts';
import { drainedPath, spoolPath } from '../../src/process/spool.ts';

const STOPPED = { ...failedLaunch('stopped', 'stopped'), exitCode: -1 };
const LEASE_ENDED = failedLaunch('interrupted', 'interrupted: its worker lost its lease on the store');
const FAILED = failedLaunch('exited', 'exit status 1');
const SUCCEEDED = { ...FAILED, exitCode: 0, error: undefined };

/** A keeper process, which speaks the real protocol and writes real spools, for commands that only take time. */
export class Keeper {
  running = new Map();
  isDead = false;
  isCutOff = false;

  /** `engineClock` delivers its replies, so that a frozen engine hears them late. */
  constructor(machine, engineClock) {
    Object.assign(this, { machine, world: machine.world, engineClock });
    this.entry = machine.addProcess({ kill: () => this.exit() });
    this.system = machine.systemOf(this.entry);
    this.readsAt = this.world.loop.elapsed + this.world.random.below(40);
    const stdin = {
      on() {},
      write: (line) => this.inOrder(() => this.obey(JSON.parse(line))),
      end: () => this.hangUp(),
    };
    const stdout = { setEncoding: () => stdout, on: (_, listener) => (this.onReply = listener), destroy() {} };
    const child = { pid: this.entry.pid, exitCode: null, signalCode: null, stdin, stdout, unref() {} };
    this.child = Object.assign(new EventEmitter(), child);
    machine.keepers.push(this);
  }

  /** Its engine has closed the pipe, or has died. What was sent before is still read. */
  hangUp() {
    this.inOrder(() => {
      this.isDrained = true;
      if (this.running.size === 0) this.exit();
      else this.system.files.replace(drainedPath(this.keepersDir, this.entry.id), '');
    });
    this.isCutOff = true;
  }

  /** Its commands run on. */
  exit() {
    if (this.isDead) return;
    this.isDead = this.system.clock.isDead = true;
    this.machine.processes.delete(this.entry.pid);
    this.machine.orphan([...this.running.values()].map(({ launch }) => launch));
    this.engineClock.after(0, () => this.isCutOff || this.child.emit('close'));
  }

  inOrder(action) {
    if (this.isCutOff) return;
    const { loop, random } = this.world;
    this.readsAt = Math.max(this.readsAt, loop.elapsed + random.below(4));
    this.system.clock.after(this.readsAt - loop.elapsed, action);
  }

  obey({ launch, stop, dismiss }) {
    if (launch) this.launch(launch);
    else if (dismiss) this.reply({ key: dismiss });
    else this.running.get(stop)?.stop();
  }

  reply(message) {
    if (!this.isCutOff) this.engineClock.after(0, () => this.onReply(`${JSON.stringify(message)}\n`));
  }

  launch(order) {
    const { key, mark, cwd, events, spoolStem, keepersDir, leaseFile, startBy } = order;
    const { world, machine, system } = this;
    const { loop, random } = world;
    if (isLapsed(startBy, system.clock)) return this.reply({ key, result: LEASE_ENDED });
    const spool = spoolPath(spoolStem, this.entry.id);
    const note = (part) => appendTo(system.files, spool, `${JSON.stringify({ key, ...part })}\n`);
    const launch = { key, machine: machine.name, startedAt: loop.elapsed, isAgent: events !== undefined };
    const end = (result) => {
      if (launch.result) return;
      Object.assign(launch, { result, endedAt: loop.elapsed });
      machine.processes.delete(command.pid);
      this.running.delete(key);
      if (this.isDead) return;
      note({ result: { value: result, marks: [] } });
      this.reply({ key, result });
      if (this.isDrained && this.running.size === 0) this.exit();
    };
    const command = machine.addProcess({ mark, stop: () => end(STOPPED), kill: () => end(STOPPED) });
    this.keepersDir = keepersDir;
    this.running.set(key, { launch, stop: command.stop });
    world.launched(launch);
    note({ process: command.id });

    const watchLease = () => {
      const left = launch.result ? undefined : leaseLeft(leaseFile, system);
      if (left > 0) system.clock.after(left, watchLease);
      else end(LEASE_ENDED);
    };
    if (leaseFile) watchLease();
    let result = random.chance(0.15) ? FAILED : SUCCEEDED;
    if (launch.isAgent) {
      // An edit ties the run to this machine.
      if (random.chance(0.5)) system.files.replace(`${cwd}/edited`, '');
      result = { ...result, stdout: 'Done.', agent: { conversation: key } };
      if (world.limitRandom.chance(0.2)) {
        const unavailable = {
          reason: 'usage-limit',
          resetsAt: system.clock.now() + world.limitRandom.pick([50, 3000]),
        };
        const cause = world.limitRandom.chance(0.15) ? { reason: 'not-logged-in' } : unavailable;
        result = { ...FAILED, agent: { conversation: key, unavailable: cause } };
        world.counts.limits += 1;
      }
    }
    const outlastsLease = leaseFile && random.chance(world.scenario?.longCommandChance ?? 0.05);
    const finish = world.repository?.start(machine, order);
    loop.after(outlastsLease ? 30_000 : random.pick([1, 5, 20, 100, 600]), () => {
      const succeeds = launch.result ? undefined : finish?.();
      end(succeeds === undefined ? result : succeeds ? SUCCEEDED : FAILED);
    });
  }
}
