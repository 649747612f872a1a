import type { LandRequest, LandResult } from '../../../actions/action.ts';
import type { Forge } from '../../../forge/forge.ts';
import { openForge } from '../../../forge/open-forge.ts';
import { readPullRequest } from '../../../forge/read-pull-request.ts';
import { ForgeUnavailable } from '../../../forge/rest.ts';
import { additionOf, type PullRequest } from '../../../run/pull-request.ts';
import { describePullRequest, markOf, stepsBefore, withDescription } from '../../../run/pull-request-description.ts';
import { fingerprintOf, waitsFor } from '../../../run/pull-request-feedback.ts';
import type { PullRequestState } from '../../../run/pull-request-reading.ts';
import type { Revision, WorkspaceOrigin } from '../../../run/workspace.ts';
import { Failure, messageOf } from '../../../values/failure.ts';
import { maskText } from '../../../values/secrets.ts';
import { PullRequestBranch } from '../../../workspace/private/pull-request-branch.ts';
import type { RunRefs } from '../../../workspace/private/run-refs.ts';
import type { RemoteTarget } from '../../../workspace/private/target.ts';
import type { Work } from '../../context/work.ts';
import { childrenInWorkspace } from '../children/read-child.ts';
import { type Proposal, returnFeedback } from './pull-request-return.ts';

/** The forge's clock may differ from this machine's. */
const CLOCK_MARGIN_MS = 24 * 3_600_000;

/** Refuses, before any agent is paid, a run that could never open its pull request. */
export async function checkPullRequest(
  work: Work,
  refs: RunRefs,
  origin: WorkspaceOrigin,
  waits: boolean,
): Promise<void> {
  if (waits) refuseToWaitInChild(work);
  const into = await (await work.run.engine.privateCheckouts()).findRemoteTarget(refs, origin);
  await (await forgeOf(work, refs, into, work.signal)).checkAccess();
  await into.tip();
}

/** Performs `git.land` with `via: pull_request`. Each attempt goes on from what the journal and the forge say. */
export async function propose(given: Omit<Proposal, 'forge' | 'branch'>, request: LandRequest): Promise<LandResult> {
  const { attempt, workspace, refs, into } = given;
  if (request.wait) refuseToWaitInChild(attempt.work);
  const forge = await forgeOf(attempt.work, refs, into, attempt.signal);
  const proposer = new Proposer(
    { ...given, forge, branch: new PullRequestBranch(refs, into, workspace.facts.branch) },
    request,
  );
  try {
    return await proposer.advance();
  } catch (error) {
    const { pullRequest } = workspace.facts;
    if (!(error instanceof ForgeUnavailable && pullRequest && request.wait)) throw error;
    // No reading has an empty fingerprint, so the first poll that gets through resumes the step.
    const awaited = { url: pullRequest.url, waitsFor: `the forge: ${error.message}`, fingerprint: '' };
    attempt.ending = { outcome: 'waiting', awaited: { ...awaited, notBefore: error.retryAt } };
    return { commit: '', url: pullRequest.url };
  }
}

function refuseToWaitInChild({ state }: Work): void {
  if (state.origin.parent)
    throw new Failure('a child run cannot wait for a pull request; start it with dag.enqueue, or set wait: false');
}

function forgeOf({ run }: Work, { repo }: RunRefs, into: RemoteTarget, signal: AbortSignal): Promise<Forge> {
  return openForge({ cwd: repo.cwd, remote: into.remote.name, variables: run.environment.host, signal });
}

class Proposer {
  constructor(
    private readonly proposal: Proposal,
    private readonly request: LandRequest,
  ) {}

  async advance(): Promise<LandResult> {
    const { attempt, workspace, forge, change, into } = this.proposal;
    const known = await this.find();
    if (known && known.state !== 'open') return this.conclude(known);
    if (known && workspace.facts.pullRequest?.state !== 'open')
      await workspace.record({ type: 'pull-request.changed', status: 'open', onto: into.name });
    await this.push(change);
    const commit = workspace.facts.pushes?.at(-1)?.commit;
    if (!commit) {
      this.say(`nothing to land: ${into.name} would not change`);
      return { commit: '', url: '' };
    }
    const { number, url } = known ?? (await this.open());
    const pullRequest = workspace.facts.pullRequest as PullRequest;
    const reading = await readPullRequest(forge, pullRequest);
    if (reading.state !== 'open') return this.conclude(reading);
    const current = reading.description.replaceAll('\r\n', '\n');
    const description = withDescription(attempt.work.state, current, await this.description());
    if (description !== current) await forge.describe(number, description);
    if (!this.request.wait) return { commit, url };

    if (reading.outsiders.length > 0) {
      const names = reading.outsiders.join(', ');
      attempt.streams.write('stderr', `comments are left out, for want of write access: ${names}\n`);
    }
    const hold = await returnFeedback(this.proposal, pullRequest, reading);
    const awaited = { url, waitsFor: hold ?? waitsFor(reading), fingerprint: fingerprintOf(pullRequest, reading) };
    attempt.ending ??= { outcome: 'waiting', awaited };
    return { commit, url };
  }

  /** The run's pull request, also if a crash kept it from the journal. */
  private async find(): Promise<PullRequestState | undefined> {
    const { attempt, workspace, forge } = this.proposal;
    const { pullRequest, pushes, branch } = workspace.facts;
    if (pullRequest) return forge.pullRequest(pullRequest.number);
    if (!pushes) return undefined;
    const { state } = attempt.work;
    const pulls = await forge.pullRequestsFrom(branch, state.createdAt - CLOCK_MARGIN_MS);
    const found = pulls.find((pull) => pull.state === 'open' || pull.description.includes(markOf(state)));
    return found && this.note(found);
  }

  private async open(): Promise<PullRequestState> {
    const { workspace, forge, into, message } = this.proposal;
    const base = into.remote.ref.replace('refs/heads/', '');
    const title = message.split('\n')[0]?.slice(0, 250) ?? '';
    try {
      return await this.note(
        await forge.openPullRequest({ head: workspace.facts.branch, base, title, body: await this.description() }),
      );
    } catch (error) {
      // The reply may have been lost, or the request of an engine that was killed may have got there first.
      const found = error instanceof Failure && (await this.find());
      if (found) return found;
      throw error;
    }
  }

  private async note(pull: PullRequestState): Promise<PullRequestState> {
    const { workspace, into } = this.proposal;
    const { number, url } = pull;
    await workspace.record({
      type: 'pull-request.opened',
      number,
      url,
      remote: into.remote.name,
      bots: this.request.bots,
    });
    this.say(`opened ${url}`);
    return pull;
  }

  private async push(change: Revision): Promise<void> {
    const { git, refs, workspace, branch, into, landOn } = this.proposal;
    const { pushes, pullRequest } = workspace.facts;
    const addition = additionOf(workspace.facts, change);
    if (!addition) return;
    if (!pullRequest) await this.refuseOthersBranch();
    // A fork starts its own branch from the commits that it has inherited.
    const start = async (base: string): Promise<string> => (pushes ? base : into.tip());
    const commit = await landOn(branch.asTarget(start, addition.merged), addition);
    if (!commit) return;
    await git.pin(refs, commit);
    const { base, tree } = change;
    await workspace.record({
      type: 'pull-request.pushed',
      commit,
      parents: await branch.parentsOf(commit),
      base,
      tree,
    });
    this.say(`pushed ${commit.slice(0, 12)} to ${branch.name}`);
  }

  /** The branch is added to, and deleted after the merge, so it has to be the run's own. */
  private async refuseOthersBranch(): Promise<void> {
    const { git, refs, workspace, branch } = this.proposal;
    const tip = await branch.tip();
    if (!tip) return;
    for (const { commit, onto } of workspace.facts.landings)
      if (onto === branch.name && (await git.isAncestor(refs.repo, commit, tip))) return;
    throw new Failure(`${branch.name} exists already, and is not this run's; delete or rename it, then retry`);
  }

  private async conclude({ state, url, head, mergeCommit }: PullRequestState): Promise<LandResult> {
    const { attempt, git, refs, workspace, branch, into, change } = this.proposal;
    const changed = { type: 'pull-request.changed', status: state, onto: into.name } as const;
    if (state === 'closed') {
      await workspace.record(changed);
      attempt.ending = { outcome: 'failed', exitCode: 1, error: `${url} was closed`, isRejected: true };
      return { commit: '', url };
    }
    const { landings, pushes = [] } = workspace.facts;
    const latest = pushes.at(-1)?.commit ?? head;
    const wasPushedLate = head !== latest && (await git.isAncestor(refs.repo, head, latest));
    const landed = wasPushedLate ? landings.find(({ commit }) => commit === head)?.commit : latest;
    await workspace.record({ ...changed, commit: mergeCommit, landed });
    this.say(`${url} was merged`);
    const addition = additionOf(workspace.facts, change);
    if (wasPushedLate || (addition && addition.tree !== (await git.treeOf(refs.repo, addition.base))))
      attempt.work.run.log.notice(`the merge came before the last round, which stays on ${workspace.facts.branch}`);
    await branch.remove(wasPushedLate ? latest : head).catch((error) => attempt.work.run.log.notice(messageOf(error)));
    return { commit: mergeCommit ?? head, url };
  }

  private async description(): Promise<string> {
    const { attempt, task } = this.proposal;
    const { state, node, run } = attempt.work;
    const mask = (text: string): string => maskText(text, run.journal.secrets);
    const closes = this.request.closes ?? (await this.ownIssue());
    const children = await childrenInWorkspace(run, stepsBefore(state, node));
    return describePullRequest(state, node, { task, closes, children, mask });
  }

  /** The issue that the run is for, if it is in this repository. A forge may have several addresses, so it is asked. */
  private async ownIssue(): Promise<number | undefined> {
    const { attempt, forge } = this.proposal;
    const { item } = attempt.work.state.origin;
    const number = Number(/\/issues\/(\d+)$/.exec(item ?? '')?.[1]);
    if (!number) return undefined;
    const issue = await forge
      .issue(number)
      .catch((error) => (error instanceof ForgeUnavailable ? Promise.reject(error) : undefined));
    return issue?.url === item ? number : undefined;
  }

  private say(message: string): void {
    const { streams, work } = this.proposal.attempt;
    streams.write('stdout', `${message}\n`);
    work.run.log.notice(message, 'info');
  }
}
