import { constants, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { processEnvironment } from '../../../actions/command/environment.ts';
import { logsOf } from '../../../run/step-context.ts';
import type { Revision } from '../../../run/workspace.ts';
import { Failure, StoreFailure } from '../../../values/failure.ts';
import type { HookName } from '../../../workspace/private/hooks.ts';
import type { Target } from '../../../workspace/private/target.ts';
import type { Work } from '../../context/work.ts';
import { stepExecutionContext } from '../execution-context.ts';
import { leaveOutByProducts } from './by-products.ts';
import type { RunWorkspace } from './run-workspace.ts';

const TAIL_BYTES = 8 * 1024;
const HOOK_LAUNCH = 'hook-';

/** Something that keeps a change from being committed, in words for the agent. */
export interface Objection {
  readonly name: string;
  readonly output: string;
}

/** The user's git hooks, run in the workspace on a change that is staged there. */
export class Hooks {
  private constructor(
    private readonly work: Work,
    private readonly workspace: RunWorkspace,
    private readonly paths: ReadonlyMap<HookName, string>,
    /** A hook runs what the agent wrote, so it is contained until a person has approved that. */
    private readonly isApproved: boolean,
  ) {}

  static async open(work: Work, workspace: RunWorkspace, base: string, isApproved: boolean): Promise<Hooks> {
    const { directory } = workspace;
    const { copyHooks } = await work.run.engine.privateCheckouts();
    const { repo } = await workspace.refs();
    await work.endLeftovers(HOOK_LAUNCH);
    const paths = await directory.exclusively(() => copyHooks(repo, directory.repo, directory.layout, base));
    return new Hooks(work, workspace, paths, isApproved);
  }

  get isEmpty(): boolean {
    return this.paths.size === 0;
  }

  private has(...names: HookName[]): boolean {
    return names.some((name) => this.paths.has(name));
  }

  /** Gives the checkout a `.git` that holds nothing of the agent's, in which the revision is about to be committed. */
  private async stage({ base, tree }: Revision): Promise<void> {
    const { directory } = this.workspace;
    const { repo } = await this.workspace.refs();
    await directory.exclusively(() => directory.stage(repo, base, tree));
  }

  /** Returns the tree that the hook leaves. A formatter fails when it has changed files, so it gets a second try. */
  async preCommit(revision: Revision): Promise<{ tree: string; objection?: Objection }> {
    let { tree } = revision;
    for (let tries = 1; this.has('pre-commit'); tries += 1) {
      const before = tree;
      await this.stage({ ...revision, tree });
      const objection = await this.run('pre-commit');
      tree = (await this.workspace.current()).tree;
      if (!objection || tree === before || tries === 2) return { tree, objection };
    }
    return { tree };
  }

  /** The message as the hooks leave it. */
  async message(revision: Revision, text: string): Promise<{ text: string; objection?: Objection }> {
    if (!this.has('prepare-commit-msg', 'commit-msg')) return { text };
    await this.stage(revision);
    const file = join(this.workspace.directory.layout.checkout, '.git', 'COMMIT_EDITMSG');
    await writeFile(file, text, { flag: 'wx' });
    const objection =
      (await this.run('prepare-commit-msg', [file, 'message'])) ?? (await this.run('commit-msg', [file]));
    // A contained hook could leave a link to a file that it may not read.
    const left = await readFile(file, { encoding: 'utf8', flag: constants.O_RDONLY | constants.O_NOFOLLOW });
    return { text: left, objection };
  }

  async prePush(remote: NonNullable<Target['remote']>, tip: string, commit: string): Promise<Objection | undefined> {
    if (!this.has('pre-push')) return undefined;
    await this.stage({ base: commit, tree: commit });
    const update = `refs/heads/${this.workspace.facts.branch} ${commit} ${remote.ref} ${tip}\n`;
    return this.run('pre-push', [remote.name, remote.url], update);
  }

  /** It may publish the commit, so it waits until that has landed. As in git, its failure changes nothing. */
  async postCommit(commit: string): Promise<void> {
    if (!this.has('post-commit')) return;
    await this.stage({ base: commit, tree: commit });
    await this.run('post-commit').catch((error) => {
      if (error instanceof StoreFailure) throw error;
    });
  }

  private async run(name: HookName, args: readonly string[] = [], input?: string): Promise<Objection | undefined> {
    const { work } = this;
    const path = this.paths.get(name);
    const logs = logsOf(work.state, work.node);
    if (!path || !logs) return undefined;
    const { withoutRepository } = await work.run.engine.privateCheckouts();
    const { scope } = await stepExecutionContext(work);
    const launch = {
      // Through a shell, as git runs a hook that has no `#!` line.
      commands: [{ program: 'sh', args: ['-c', '"$0" "$@"', path, ...args] }],
      cwd: this.workspace.directory.layout.checkout,
      env: { ...withoutRepository(Object.entries(processEnvironment(scope))), GIT_EDITOR: ':' },
      stdin: input === undefined ? undefined : { text: input },
      sandbox: !this.isApproved,
    };
    work.run.engine.files.makeDir(logs.dir);
    const log = { log: logs.stderr, copies: [], tailBytes: TAIL_BYTES };
    // After a crash the `.git` that it ran in has been replaced, so it runs again.
    work.launches += 1;
    const named = { name: `${HOOK_LAUNCH}${work.operation.keepers.length}-${work.launches}`, mayHaveStarted: false };
    const { ending, error, stderrTail } = await work.launchAs(named, launch, { stdout: log, stderr: log });
    await leaveOutByProducts(work, 'hook');
    work.signal.throwIfAborted();
    if (ending === 'interrupted') throw new Failure(`the ${name} hook was ${error}`);
    return error === undefined
      ? undefined
      : { name: `the ${name} hook`, output: `${stderrTail.trimEnd()}\n${error}`.trim() };
  }
}
