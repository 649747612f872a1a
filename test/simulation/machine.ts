import childProcess from 'node:child_process';
import { EventEmitter } from 'node:events';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { identify } from '../../src/process/identity.ts';
import { processTable } from '../../src/process/process-table.ts';
import { failedLaunch } from '../../src/process/protocol.ts';
import { drainedPath, spoolPath } from '../../src/process/spool.ts';

const STOPPED = { ...failedLaunch('stopped', 'stopped'), exitCode: -1 };
const stream = (methods) => Object.assign(new EventEmitter(), methods);

/** The operating system: a process table, signals, and keepers that write real spools for commands that only take time. */
export class Machine {
  processes = new Map();
  /** Every command that was started, in order. */
  launches = [];
  keepers = [];
  started = 0;

  constructor(world) {
    this.world = world;
  }

  /** Ids are reused as soon as they are free. */
  addProcess(fields = {}) {
    let pid = 5_000_000;
    while (this.processes.has(pid)) pid++;
    const entry = { pid, parent: 1, group: pid, started: String(++this.started), isZombie: false, ...fields };
    this.processes.set(pid, entry);
    return Object.assign(entry, { id: identify(pid) });
  }

  install(onCarryOn) {
    Object.assign(processTable, {
      entry: (pid) => this.processes.get(pid),
      all: () => [...this.processes.values()],
      environment: (pid) => this.processes.get(pid)?.mark ?? '',
      bootId: () => 'boot',
    });
    process.kill = (group) => {
      const target = this.processes.get(-group);
      if (target && !target.end) this.world.violate('a process that is no step was signalled');
      target?.end?.(STOPPED);
    };
    childProcess.spawn = (_node, [script, , key]) => (script === 'keeper' ? this.startKeeper() : onCarryOn(key));
    syncBuiltinESMExports();
  }

  startKeeper() {
    const { clock, random } = this.world;
    const keeper = Object.assign(this.addProcess(), { running: new Map(), readsAt: clock.elapsed + random.below(40) });
    const inOrder = (action) => {
      keeper.readsAt = Math.max(keeper.readsAt, clock.elapsed + random.below(4));
      clock.after(keeper.readsAt - clock.elapsed, () => keeper.isDead || action());
    };
    const read = ({ launch, stop }) => (launch ? this.launch(keeper, launch) : keeper.running.get(stop)?.end(STOPPED));
    const stdin = stream({
      write: (line) => keeper.isCutOff || inOrder(() => read(JSON.parse(line))),
      end: () => {
        if (keeper.isCutOff) return;
        keeper.isCutOff = true;
        inOrder(() => this.drain(keeper));
      },
    });
    const stdout = stream({ setEncoding: () => stdout, destroy() {} });
    keeper.child = stream({ pid: keeper.pid, exitCode: null, signalCode: null, stdin, stdout, unref() {} });
    this.keepers.push(keeper);
    return keeper.child;
  }

  drain(keeper) {
    keeper.isDrained = true;
    if (keeper.running.size === 0) return this.endKeeper(keeper);
    mkdirSync(keeper.dir, { recursive: true });
    writeFileSync(drainedPath(keeper.dir, keeper.id), '');
  }

  /** Its commands run on. */
  endKeeper(keeper) {
    if (keeper.isDead) return;
    keeper.isDead = true;
    this.processes.delete(keeper.pid);
    if (!keeper.isCutOff) keeper.child.emit('close');
  }

  launch(keeper, { key, mark, spoolStem, keepersDir }) {
    const { clock, random } = this.world;
    const note = (part) => appendFileSync(spoolPath(spoolStem, keeper.id), `${JSON.stringify({ key, ...part })}\n`);
    const launch = { key, startedAt: clock.elapsed };
    const end = (result) => {
      if (launch.result) return;
      Object.assign(launch, { result, endedAt: clock.elapsed });
      this.processes.delete(command.pid);
      keeper.running.delete(key);
      if (keeper.isDead) return;
      note({ result: { value: result, marks: [] } });
      if (!keeper.isCutOff) keeper.child.stdout.emit('data', `${JSON.stringify({ key, result })}\n`);
      if (keeper.isDrained && keeper.running.size === 0) this.endKeeper(keeper);
    };
    const command = this.addProcess({ mark, end });
    keeper.dir = keepersDir;
    keeper.running.set(key, command);
    this.launches.push(launch);
    note({ process: command.id });
    const failure = failedLaunch('exited', 'exit status 1');
    const result = random.chance(0.15) ? failure : { ...failure, exitCode: 0, error: undefined };
    clock.after(random.pick([1, 5, 20, 100, 600]), () => end(result));
  }
}
