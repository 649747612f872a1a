import type { LandRequest, LandResult } from '../../../actions/action.ts';
import { type Approval, approvalBefore, authorBefore, MAX_RETURNS } from '../../../run/landing.ts';
import { type Landing, type Revision, WORKSPACE } from '../../../run/workspace.ts';
import { Failure } from '../../../values/failure.ts';
import { AS_PROMPT, resolveText } from '../../../values/resolve.ts';
import { maskText } from '../../../values/secrets.ts';
import { listFirst } from '../../../values/text.ts';
import type { RunRefs } from '../../../workspace/private/run-refs.ts';
import type { Target } from '../../../workspace/private/target.ts';
import type { PrivateCheckouts } from '../../context/engine.ts';
import type { StepAttempt } from '../../context/step-attempt.ts';
import { messageOfTask, withTrailers } from './commit-message.ts';
import { Hooks, type Objection } from './hooks.ts';
import { objectionsAtLanding, refuseUnfinished, uncheckedByChild } from './objections.ts';
import { RunWorkspace } from './run-workspace.ts';
import { inTurn } from './turns.ts';

const MAX_RACES = 3;
const NAMED_FILES = 20;

/** Performs `git.land`. The commit is empty if the branch has the whole change already. */
export async function land(attempt: StepAttempt, request: LandRequest): Promise<LandResult> {
  const { work, signal, streams } = attempt;
  const git = await work.run.engine.privateCheckouts();
  const workspace = await RunWorkspace.of(work, signal);
  if (!workspace) throw new Failure('the run has no workspace to land');
  const refs = await workspace.refs();
  const unfinished = workspace.facts.landings.at(-1);
  // The git that an earlier engine started may still be moving the branch, and its checks and hooks still writing.
  if (unfinished?.operation === work.operation.number) await work.awaitLaunch(launchName(unfinished));
  await work.endLeftovers();
  const current = await workspace.current();
  const approval = approvalToLand(attempt);
  if (!approval) refuseUnfinished(work, current.secretFiles);
  if (approval?.base === current.base && approval.tree !== current.tree) {
    const files = await workspace.directory.filesChanged(approval.tree, current.tree);
    const paths = listFirst(
      files.map(({ path }) => path),
      NAMED_FILES,
    );
    work.run.log.notice(`what steps changed after the approval is not landed: ${paths}`);
  }
  const task = await taskOf(attempt);
  const message = messageFor(attempt, request.message ?? messageOfTask(task, work.state.origin), approval);
  const change = approval ?? current;
  const landOn = (target: Target, revision: Revision): Promise<string | undefined> =>
    new Lander({ attempt, git, workspace, refs, target, approval, message }).land(revision);
  if (request.via === 'pull_request') {
    const into = await git.findRemoteTarget(refs, workspace.facts);
    const proposal = { attempt, git, workspace, refs, into, change, isApproved: !!approval, task, message, landOn };
    return (await import('./pull-request.ts')).propose(proposal, request);
  }
  const target = await git.findTarget(refs, workspace.facts, request.via);
  const onWait = (run: string): void => streams.write('stderr', `waiting for ${run} to land on ${target.name}\n`);
  const commit = await inTurn(work, target.identity, onWait, () => landOn(target, change));
  if (commit) await workspace.record({ type: 'landing.ended', commit });
  const outcome = commit
    ? `landed ${commit.slice(0, 12)} on ${target.name}`
    : `nothing to land: ${target.name} would not change`;
  streams.write('stdout', `${outcome}\n`);
  work.run.log.notice(outcome, 'info');
  return { commit: commit ?? '' };
}

/** Nothing if no person is meant to review the change, which is so after the review of a plan. */
export function approvalToLand({ work: { state, node } }: StepAttempt): Approval | undefined {
  const approval = approvalBefore(state, node);
  const task = state.workflow.steps.find(({ name, body }) => body.kind === 'task' && name !== 'ask_user');
  if (state.agent && task && (!approval || approval.laterAgent))
    throw new Failure(`no person has approved the work as it is now; run "${task.name}" first`);
  if (!approval?.laterAgent) return approval;
  if (approval.isEmpty) return undefined;
  const { laterAgent, node: review } = approval;
  throw new Failure(`"${laterAgent.id}" worked on the change after "${review.id}" approved it; put a review after it`);
}

async function taskOf({ work: { state, node }, context }: StepAttempt): Promise<string> {
  const author = authorBefore(state, node);
  const body = (author?.winner ?? author)?.step.body;
  const prompt = body?.kind === 'action' && typeof body.inputs.prompt === 'string' ? body.inputs.prompt : '';
  return resolveText(prompt, context.scope, AS_PROMPT).catch(() => '');
}

function messageFor({ work: { state, run } }: StepAttempt, given?: string, approval?: Approval): string {
  const message = given ?? state.workflow.description ?? state.workflow.name;
  return maskText(withTrailers(message, state.origin, approval), run.journal.secrets);
}

interface LandingContext {
  readonly attempt: StepAttempt;
  readonly git: PrivateCheckouts;
  readonly workspace: RunWorkspace;
  readonly refs: RunRefs;
  readonly target: Target;
  readonly approval: Approval | undefined;
  readonly message: string;
}

/** One attempt to land, in its turn. The journal names each commit before the branch moves, so none lands twice. */
class Lander {
  /** A base can move and keep its files, so the last rebase may have given the same tree. */
  private readonly checkedTrees = new Set<string>();
  private hooks?: Hooks;

  constructor(private readonly context: LandingContext) {}

  async land(change: Revision): Promise<string | undefined> {
    const { target } = this.context;
    let refusal: { tip: string; output: string } | undefined;
    for (let races = 0; ; races += 1) {
      const tip = await target.tip(change.base);
      const landed = await this.landedEarlier(change, tip);
      if (landed) return landed;
      if (refusal && (refusal.tip === tip || races === MAX_RACES))
        throw this.refused(refusal.tip === tip && refusal.output);
      const landing = await this.prepare(await this.notYetLanded(change, tip), tip);
      if (!landing) return undefined;
      // A fast-forward would bring back commits that were taken off a local branch during the checks.
      const hasMoved = !target.remote && (await target.tip(change.base)) !== tip;
      const output = hasMoved ? '' : await this.fastForward(landing);
      if (output === undefined) {
        await this.hooks?.postCommit(landing.commit);
        return landing.commit;
      }
      refusal = { tip, output };
    }
  }

  /** Unreviewed files still hold what the run has landed before, which must not land again after a revert. */
  private async notYetLanded(change: Revision, tip: string): Promise<Revision> {
    const { git, refs, workspace, target, approval } = this.context;
    for (const { commit, onto } of approval ? [] : workspace.facts.landings.toReversed()) {
      const hasLanded = onto === target.name && (await git.isAncestor(refs.repo, commit, tip));
      if (hasLanded && (await git.isAncestor(refs.repo, change.base, commit))) return { ...change, base: commit };
    }
    return change;
  }

  private async landedEarlier({ tree }: Revision, tip: string): Promise<string | undefined> {
    const { attempt, git, refs, workspace, target } = this.context;
    const { node, operation } = attempt.work;
    const firstOperation = node.pass.logs?.operation ?? operation.number;
    const { landings, pushes } = workspace.facts;
    for (const { commit, ...landing } of landings) {
      // A later round of a pull request may go back to the files of an earlier one.
      if (pushes?.some((push) => push.commit === commit)) continue;
      // With no approval the tree is the directory's, to which this step's own checks and hooks may have added.
      const isSame = landing.operation >= firstOperation || [landing.approved, landing.tree].includes(tree);
      if (isSame && landing.onto === target.name && (await git.isAncestor(refs.repo, commit, tip))) return commit;
    }
    return undefined;
  }

  /** Makes the commit, once the checks and the hooks have passed on its very tree. */
  private async prepare(change: Revision, tip: string): Promise<Landing | undefined> {
    const { attempt, git, refs, workspace, target, approval } = this.context;
    const { work } = attempt;
    const hasMoved = tip !== change.base;
    let revision = hasMoved ? await this.rebase(change, tip) : change;
    if (!target.merged && revision.tree === (await git.treeOf(refs.repo, tip))) return undefined;

    const hooks = await Hooks.open(work, workspace, tip, approval !== undefined);
    this.hooks = hooks;
    if (hasMoved || !hooks.isEmpty) await workspace.replace(revision);
    const unchecked = revision.tree !== change.tree && uncheckedByChild(work);
    if (unchecked) this.sendBack(unchecked.reason, unchecked.advice);
    const committed = await hooks.preCommit(revision);
    this.object(committed.objection);
    if (committed.tree !== revision.tree && approval) await this.askAgain(revision.tree, committed.tree);
    revision = { base: tip, tree: committed.tree };
    const where = hasMoved ? ` once rebased on ${target.name}` : '';
    if ((hasMoved || !approval) && !this.checkedTrees.has(revision.tree)) {
      this.object((await objectionsAtLanding(work, workspace, revision, approval))[0], where);
      this.checkedTrees.add(revision.tree);
    }

    const message = await hooks.message(revision, this.context.message);
    this.object(message.objection);
    await git.copyToRepository(refs.repo, workspace.directory.snapshots, tip, revision.tree);
    const commit = await git.commitAsUser(refs.repo, tip, revision.tree, message.text, target.merged);
    if (target.remote) this.object(await hooks.prePush(target.remote, tip, commit));
    const landing = {
      operation: work.operation.number,
      commit,
      tree: revision.tree,
      approved: change.tree,
      onto: target.name,
    };
    await workspace.record({ type: 'landing.prepared', ...landing });
    return landing;
  }

  private async rebase(change: Revision, tip: string): Promise<Revision> {
    const { attempt, git, refs, workspace, target } = this.context;
    const { directory } = workspace;
    attempt.streams.write('stderr', `${target.name} has moved to ${tip.slice(0, 12)}; rebasing\n`);
    await git.checkSupported(refs.repo, tip);
    await git.pin(refs, tip);
    const { conflicts, messages, ...rebased } = await directory.exclusively(async () => {
      const merged = await git.rebase(directory, change, tip);
      await workspace.store(tip, merged.tree);
      return merged;
    });
    if (conflicts.length === 0) return rebased;
    attempt.conflicted = { ...rebased, conflicts };
    const advice =
      'The files now hold both sides. Resolve each conflict, keeping the intent of both, and leave no markers.';
    return this.sendBack(
      `it conflicts with ${target.name} in ${listFirst(conflicts, NAMED_FILES)}`,
      `${messages}\n${advice}`,
    );
  }

  /** Returns git's output if the branch did not move. It runs as a step's command does, so it outlives the engine. */
  private async fastForward(landing: Landing): Promise<string | undefined> {
    const { attempt, refs, target } = this.context;
    const { work, streams } = attempt;
    const { cwd, env = {} } = refs.repo;
    const launch = { commands: [await target.fastForward(landing.commit)], cwd, env, sandbox: false };
    const log = { log: streams.logs.stderr, copies: [] };
    const named = { name: launchName(landing), mayHaveStarted: false };
    const { error, stderrTail } = await work.launchAs(named, launch, { stdout: log, stderr: log });
    return error && (stderrTail.trim() || error);
  }

  private object(objection: Objection | undefined, where = ''): void {
    if (objection) this.sendBack(`${objection.name} failed${where}`, objection.output);
  }

  private sendBack(reason: string, details: string): never {
    const { attempt } = this.context;
    const { state } = attempt.work;
    attempt.feedback = `The change could not land: ${reason}.\n${details}`;
    const given = state.returns >= MAX_RETURNS ? `, and it has gone back ${MAX_RETURNS} times already` : '';
    throw new Failure(`the change could not land: ${reason}${given}`);
  }

  private async askAgain(approved: string, now: string): Promise<never> {
    const files = await this.context.workspace.directory.filesChanged(approved, now);
    const reason = `the pre-commit hook changed ${listFirst(
      files.map(({ path }) => path),
      NAMED_FILES,
    )}`;
    this.context.attempt.foundDrift = { checkout: WORKSPACE, reason, cause: 'hook' };
    throw new Failure(reason);
  }

  private refused(output: string | false): Failure {
    const { name, remote } = this.context.target;
    const { branch } = this.context.workspace.facts;
    const problem = output
      ? `could not land on ${name}: ${output}`
      : `${name} moved ${MAX_RACES} times during the landing`;
    const isWorthAsking =
      remote && remote.ref !== `refs/heads/${branch}` && (!output || /remote rejected/.test(output));
    return new Failure(
      isWorthAsking ? `${problem}\nOpen a pull request instead (via: pull_request): the work is on ${branch}` : problem,
    );
  }
}

function launchName({ commit }: Landing): string {
  return `land-${commit}`;
}
