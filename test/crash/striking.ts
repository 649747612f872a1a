import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import { command, eventually } from '../support/sandbox.ts';

/** Notes an instant. At the one that `trap` names, it waits until the test has struck. */
const instant = `echo "$*" >> <root>/instants
[ -e <root>/trap ] && { read -r skip; read -r pattern; } < <root>/trap || exit 0
case "$*" in $pattern) ;; *) exit 0 ;; esac
if [ "$skip" -gt 0 ]; then printf '%s\\n*\\n' $((skip - 1)) > <root>/trap; exit 0; fi
mv <root>/trap <root>/sprung || exit 0
while [ -e <root>/sprung ]; do sleep 0.02; done`;

const isKeeper = (line) => /keeper/.test(line.split(' PATH=')[0].split(' HOME=')[0]);
const isEngine = (line) => line.includes(command()) && !isKeeper(line);

/** Whom a strike kills. After `engine`, the git or the command that it had started runs on. */
export const VICTIMS = { engine: isEngine, keeper: isKeeper, machine: () => true };

/**
 * Kills processes at chosen instants: calls of git, and of `instant` in the workflow's own commands. Each trap is
 * `{ at, skip, victim }`, and springs `skip` instants after the next one that matches the shell pattern `at`.
 */
export class Striking {
  /** The instants at which traps have sprung. */
  struck = [];

  static async open(box) {
    const git = box.sh('command -v git');
    box.program('instant', instant);
    box.program('git', `instant git "$@" < /dev/null\nexec ${git} "$@"`);
    const store = await openSqliteStore(join(box.home, 'reprise/data'));
    return Object.assign(new Striking(), { box, store });
  }

  /** Carries the run on, past each trap, until `isDone` holds for its row. `act` is the command that sets it going. */
  async play(id, act, isDone, traps) {
    const { box } = this;
    const left = [...traps];
    const arm = () => left[0] && box.write('trap', `${left[0].skip}\n${left[0].at}\n`);
    let child: ReturnType<typeof box.spawn>['child'];
    arm();
    for (const deadline = Date.now() + 200_000; ; await sleep(30)) {
      if (Date.now() > deadline) throw new Error(`the run is stuck after ${this.struck.join('; ')}`);
      if (box.exists('sprung')) {
        await this.strike(left.shift().victim);
        arm();
      }
      const isBusy = child && child.exitCode === null && child.signalCode === null;
      const row = await this.store.findRun('flow', id);
      if (row?.status === 'failed') throw new Error(`${row.error}, after ${this.struck.join('; ')}`);
      if (isBusy) continue;
      if (row && isDone(row)) break;
      const isLeft = row?.isOrphaned || (row?.status === 'queued' && !box.processes().some((p) => isEngine(p.command)));
      if (isLeft) ({ child } = box.spawn(['retry', '--run-id', id, 'flow']));
      else if (!row || row.status === 'waiting') ({ child } = box.spawn(act));
    }
    if (box.exists('trap')) box.remove('trap');
  }

  async strike(victim) {
    const { box } = this;
    const find = () => box.processes().filter((each) => VICTIMS[victim](each.command));
    const found = find();
    const instant = box.lines('instants').at(-1);
    this.struck.push(`${victim} at ${instant.replace(/ -C .* -c \S+/, '').slice(0, 50)}`);
    for (const { pid } of found) {
      try {
        process.kill(pid, 'SIGKILL');
      } catch {
        // It has just ended.
      }
    }
    const isGone = () => !find().some(({ pid }) => found.some((each) => each.pid === pid));
    await eventually('the victims to die', isGone);
    box.remove('sprung');
  }
}
