import type { Command } from '../../process/launch.ts';
import { Failure } from '../../values/failure.ts';
import { git, gitLines, tryGit } from '../git/commands.ts';
import { commitOf } from './repository.ts';
import { fetchBranch, type RunRefs } from './run-refs.ts';
import { pushCommand, type RemoteTarget, type Target } from './target.ts';

/** The remote branch of a run's pull request. */
export class PullRequestBranch {
  private readonly ref: string;
  readonly name: string;

  /** `into` is the branch that the pull request goes into. */
  constructor(
    private readonly refs: RunRefs,
    private readonly into: RemoteTarget,
    private readonly branch: string,
  ) {
    this.ref = `refs/heads/${branch}`;
    this.name = into.name.slice(0, -into.remote.ref.replace('refs/heads/', '').length) + branch;
  }

  /** Its latest commit, fetched. Undefined if the remote has no such branch. */
  async tip(): Promise<string | undefined> {
    return (await this.exists()) ? fetchBranch(this.refs, this.into.remote.name, this.branch) : undefined;
  }

  /** `start` gives the commit to build on while the branch does not exist, and `merged` is a second parent. */
  asTarget(start: (base: string) => Promise<string>, merged?: string): Target {
    const { name, ref, refs, into } = this;
    let tip: string | undefined;
    return {
      name,
      identity: `${into.remote.url}#${this.branch}`,
      remote: { ...into.remote, ref },
      merged,
      tip: async (base): Promise<string> => {
        tip = await this.tip();
        return tip ?? start(base);
      },
      fastForward: async (commit): Promise<Command> => pushCommand(refs.repo, into.remote.name, ref, commit, tip ?? ''),
    };
  }

  async parentsOf(commit: string): Promise<string[]> {
    return gitLines(this.refs.repo, ['rev-parse', `${commit}^@`]);
  }

  async mergeBase(head: string, base: string): Promise<string> {
    return (await git(this.refs.repo, ['merge-base', head, base])).trim();
  }

  /** Deletes it, unless it has moved on from that commit. The forge may have done so already. */
  async remove(commit: string): Promise<void> {
    const { repo } = this.refs;
    const remote = this.into.remote.name;
    const push = ['push', '--quiet', '--no-follow-tags', `--force-with-lease=${this.ref}:${commit}`];
    const { exitCode, stderr } = await tryGit(repo, [...push, '--', remote, `:${this.ref}`]);
    if (exitCode !== 0 && (await this.exists())) throw new Failure(`${this.name} is left: ${stderr.trim()}`);
    const tracking = `refs/remotes/${this.name}`;
    if (await commitOf(repo, tracking)) await git(repo, ['update-ref', '-d', tracking]);
  }

  private async exists(): Promise<boolean> {
    const lines = await gitLines(this.refs.repo, ['ls-remote', '--', this.into.remote.name, this.ref]);
    return lines.some((line) => line.endsWith(`\t${this.ref}`));
  }
}
