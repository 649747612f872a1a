import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { RunView } from '../src/run/views/run-view.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, median, ms } from './support/measure.ts';
import { COMMAND, inScratch, type Scratch } from './support/scratch.ts';

const DIRECTORIES = 500;
const FILES_IN_EACH = 100;
const EDITS = 5;
const LANDINGS = Number(process.env.LANDINGS ?? 20);
const ENDED_RUNS = Number(process.env.ENDED_RUNS ?? 100);

/** Workspaces on a repository of 50,000 files, against git's own commands there. */
export function workspace({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    const bench = new Bench(scratch);
    return [...(await bench.speed(repeats)), await bench.landings(), await bench.leftovers()];
  });
}

class Bench {
  private readonly repo: string;
  private runs = 0;

  constructor(private readonly scratch: Scratch) {
    this.repo = join(scratch.dir, 'repo');
    writeFileSync(join(scratch.dir, '.gitconfig'), '[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
    for (let dir = 0; dir < DIRECTORIES; dir += 1) {
      mkdirSync(join(this.repo, `d${dir}`), { recursive: true });
      for (let file = 0; file < FILES_IN_EACH; file += 1)
        writeFileSync(join(this.repo, `d${dir}`, `f${file}`), `export const value = '${dir} ${file}';\n`.repeat(30));
    }
    this.sh('git init -q -b main; git add .; git commit -qm start; git gc -q');
  }

  async speed(repeats: number): Promise<Figure[]> {
    const edit = 'for n in 1 2 3 4 5 6 7 8 9 10; do echo edit >> d$n/f1; done';
    // Git rereads files that are as new as its index, so both sides are measured on a checkout that has settled.
    this.workflow('edits', [
      { run: 'sleep 2' },
      ...Array.from({ length: EDITS }, (_, n) => ({ id: `edit${n}`, run: edit })),
    ]);
    const snapshots: number[] = [];
    const times = await interleaved(repeats, {
      worktree: (): number => {
        const elapsed = this.timeGit('worktree', 'add', '-q', '--detach', '../worktree');
        this.sh('git worktree remove ../worktree');
        return elapsed;
      },
      ready: async (): Promise<number> => {
        const { startedAt, steps } = await this.view('edits', await this.start('edits'));
        snapshots.push(...steps.slice(1).map((step) => between(step.startedAt, step.endedAt)));
        return between(startedAt, steps[0]?.startedAt);
      },
      status: (): number => {
        this.sh(edit);
        return this.timeGit('status', '--porcelain');
      },
    });
    this.sh('git checkout -q .');
    const snapshot = median(snapshots);
    const stored = this.snapshotFiles().reduce((sum, path) => sum + statSync(path).size, 0) / snapshots.length;
    // A pack's header counts its objects.
    const packs = this.snapshotFiles().filter((path) => path.endsWith('.pack'));
    const objects = median(packs.map((path) => readFileSync(path).readUInt32BE(8)));
    const ratio = (name: string, unit: string, own: number, git: number, atMost: number): Figure => ({
      ...{ name, unit, atMost, value: own / git },
      detail: `${ms(own)} against ${ms(git)}`,
    });
    return [
      ratio('A workspace is ready', '× git worktree add', times.ready, times.worktree, 1.5),
      ratio('A step that edits 10 files, with its snapshot', '× git status', snapshot, times.status, 3),
      {
        name: 'It stores those files and their 11 directories',
        ...{ value: objects, unit: 'objects', atMost: 21 },
        detail: `${Math.round(stored / 1024)} KB, of a checkout of ${DIRECTORIES * FILES_IN_EACH} files`,
      },
    ];
  }

  /** A landing counts if its commit is on the branch, and its check ran on that commit's parent. */
  async landings(): Promise<Figure> {
    const { dir } = this.scratch;
    writeFileSync(join(dir, 'agent'), '#!/bin/sh\necho done > "task-$DAG_RUN_ID"\n', { mode: 0o755 });
    const check = `test -e "task-$DAG_RUN_ID" && git rev-parse HEAD > "${dir}/checked-$DAG_RUN_ID"`;
    const steps = [
      {
        id: 'write',
        action: 'harness.run',
        with: { provider: 'agent', prompt: 'Work.' },
        checks: [check],
        baseline: false,
      },
      { id: 'review', action: 'human.task', with: { prompt: 'Land it?' } },
      { id: 'land', action: 'git.land' },
    ];
    this.workflow('tasks', steps, { harnesses: { agent: { binary: join(dir, 'agent') } } });
    const ids: string[] = [];
    while (ids.length < LANDINGS) ids.push(await this.start('tasks'));
    const began = performance.now();
    await Promise.all(ids.map((id) => this.command('human-task', 'complete', `tasks:${id}`, '--step', 'review')));
    let landed = 0;
    for (const id of ids) {
      while (['queued', 'running'].includes((await this.view('tasks', id)).status)) await sleep(1000);
      const commit = (await this.view('tasks', id)).workspace?.landed?.commit;
      const parent = commit && this.sh(`git merge-base --is-ancestor ${commit} main; git rev-parse ${commit}^`);
      if (parent === readFileSync(join(dir, `checked-${id}`), 'utf8')) landed += 1;
    }
    const detail = `${((performance.now() - began) / 1000).toFixed(0)} s for all`;
    return {
      name: `${LANDINGS} approvals at once, each checked on its final base`,
      value: landed,
      unit: 'landed',
      atLeast: LANDINGS,
      detail,
    };
  }

  async leftovers(): Promise<Figure> {
    this.workflow('ends', [{ run: 'echo edit >> d1/f1; exit $(($$ % 2))' }]);
    while (this.runs < ENDED_RUNS) await this.start('ends').catch(() => {});
    const value = this.runDirs().flatMap((dir) =>
      readdirSync(dir).filter((name) => /^workspace(\.|$)/.test(name)),
    ).length;
    return { name: `After ${this.runs} ended runs`, value, unit: 'directories', atMost: 0 };
  }

  private workflow(name: string, steps: readonly object[], root: object = {}): void {
    this.scratch.workflow(name, { type: 'chain', workspace: { repo: this.repo }, sandbox: false, ...root, steps });
  }

  private async start(name: string): Promise<string> {
    this.runs += 1;
    const id = `r${this.runs}`;
    await this.command('start', '-q', '--run-id', id, name);
    return id;
  }

  private async view(name: string, id: string): Promise<RunView> {
    return JSON.parse(await this.command('status', '--json', `${name}:${id}`));
  }

  private async command(...args: string[]): Promise<string> {
    return (await promisify(execFile)(process.execPath, [COMMAND, ...args], { env: this.scratch.env })).stdout;
  }

  private runDirs(): string[] {
    const runs = join(this.scratch.dir, 'home/reprise/data/runs');
    return readdirSync(runs).map((key) => join(runs, key));
  }

  private snapshotFiles(): string[] {
    const packs = this.runDirs().map((dir) => join(dir, 'evidence/snapshots/pack'));
    return packs.flatMap((dir) => readdirSync(dir).map((name) => join(dir, name)));
  }

  private sh(script: string): string {
    return execFileSync('sh', ['-ec', script], { cwd: this.repo, env: this.scratch.env, encoding: 'utf8' });
  }

  private timeGit(...args: string[]): number {
    const began = performance.now();
    execFileSync('git', args, { cwd: this.repo, env: this.scratch.env });
    return performance.now() - began;
  }
}

function between(from = '', to = ''): number {
  return Date.parse(to) - Date.parse(from);
}
