import { type Binding, fingerprint, isAsExpected, uncheckedBefore } from '../../run/binding.ts';
import type { BoundTree, EventOf, Finding } from '../../run/events.ts';
import type { CheckoutDrift } from '../../run/evidence.ts';
import { lastRecord } from '../../run/shared-trees.ts';
import type { RunState } from '../../run/state.ts';
import { WORKSPACE } from '../../run/workspace.ts';
import { messageOf } from '../../values/failure.ts';
import { listFirst } from '../../values/text.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { checkoutDrift } from '../../workspace/evidence/checkout-drift.ts';
import { authorsSince } from '../../workspace/git/history.ts';
import type { Engine } from '../context/engine.ts';
import type { Work } from '../context/work.ts';
import { readRun } from '../journal/find-run.ts';
import { workspaceDrift } from './workspace/review.ts';

interface Comparison {
  /** When the checkout was last known to match the tree. */
  readonly since: number;
  readonly isAsExpected: (drift: CheckoutDrift | undefined) => boolean;
  readonly signal?: AbortSignal;
}

/** How the checkout differs from the tree. For one on another machine, the children's last record stands in. */
export async function driftOf(
  engine: Engine,
  state: RunState,
  tree: BoundTree,
  signal?: AbortSignal,
): Promise<CheckoutDrift | undefined> {
  const { cluster } = engine;
  const { checkout, filesystem = state.filesystem } = tree;
  if (checkout === WORKSPACE) return workspaceDrift(engine, state, tree, signal);
  if (!cluster || filesystem === undefined || filesystem === cluster.site.filesystem)
    return checkoutDrift(state.origin.places.evidenceDir, tree, signal);
  const last = lastRecord(state, tree) ?? tree;
  const branch = last.branch === tree.branch ? undefined : { was: tree.branch, now: last.branch };
  return last.tree === tree.tree && !branch ? undefined : { checkout, tree: last.tree, paths: [], branch };
}

/** Why the checkout no longer matches the approved tree, if it does not. An unreadable checkout never matches. */
export async function whyOutdated(
  engine: Engine,
  state: RunState,
  tree: BoundTree,
  { since, isAsExpected, signal }: Comparison,
): Promise<string | undefined> {
  let drift: CheckoutDrift | undefined;
  try {
    drift = await driftOf(engine, state, tree, signal);
  } catch (error) {
    signal?.throwIfAborted();
    return `${tree.checkout} could not be read: ${messageOf(error)}`;
  }
  if (isAsExpected(drift)) return undefined;
  return explainDrift(engine, tree, drift ?? { checkout: tree.checkout, tree: tree.tree, paths: [] }, since);
}

const NAMED_FILES = 10;
const SEARCHED_RUNS = 20;

/** Describes how a checkout differs from the tree, and who changed it since that time, if that is known. */
async function explainDrift(engine: Engine, tree: BoundTree, drift: CheckoutDrift, since: number): Promise<string> {
  const { checkout, paths, branch, isGone } = drift;
  if (isGone) return `the checkout ${checkout} is gone`;
  const clauses = branch ? [`${checkout} is on ${branchText(branch.now)}, not ${branchText(branch.was)}`] : [];
  if (drift.tree !== tree.tree) {
    const isShared = checkout !== WORKSPACE;
    const authors = isShared ? [...(await agentsAtWork(engine, drift, since)), ...(await committers(tree, paths))] : [];
    const by = authors.length > 0 ? ` (by ${authors.join(', ')})` : '';
    clauses.push(
      `${listFirst(paths, NAMED_FILES) || 'files'} changed in ${isShared ? checkout : 'the workspace'}${by}`,
    );
  }
  return clauses.join(', and ') || `${checkout} is no longer as the run left it`;
}

function branchText(name?: string): string {
  return name === undefined ? 'a detached HEAD' : `the branch ${name}`;
}

/** Only the newest runs are searched: the author is a courtesy, and must not cost more as the history grows. */
async function agentsAtWork(engine: Engine, drift: CheckoutDrift, since: number): Promise<string[]> {
  const authors: string[] = [];
  for (const row of await engine.store.listRuns({ limit: SEARCHED_RUNS })) {
    if (row.endedAt !== undefined && row.endedAt < since) continue;
    const state = await readRun(engine, row).catch(() => undefined);
    if (state) authors.push(...authorsIn(state, drift, since));
  }
  return authors;
}

function authorsIn({ nodes, origin }: RunState, { checkout, paths }: CheckoutDrift, since: number): string[] {
  const changed = new Set(paths);
  return [...nodes.values()]
    .filter(({ attempts }) =>
      attempts.some(
        ({ endedAt = 0, result, changes }) =>
          endedAt > since &&
          result?.agentDirs?.some((dir) => `${dir}/`.startsWith(`${checkout}/`)) &&
          changes?.files.some(({ path }) => changed.has(path)),
      ),
    )
    .map(({ id }) => `step "${id}" of run ${runLabel(origin)}`);
}

async function committers({ checkout, head }: BoundTree, paths: readonly string[]): Promise<string[]> {
  const names = head ? await authorsSince(checkout, head, paths.slice(0, NAMED_FILES)) : [];
  return names.map((name) => `a commit of ${name}`);
}

/** Compares the checkouts with each approval that the step, or the end of the run, depends on. */
export async function checkDrift(work: Work): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const binding of uncheckedBefore(work.state, work.operation.node && work.node))
    findings.push(await findingOf(work, binding));
  return findings;
}

async function findingOf({ run, state, signal }: Work, binding: Binding): Promise<Finding> {
  const reasons: string[] = [];
  const children = new Set<string>();
  for (const tree of binding.trees) {
    const reason = await whyOutdated(run.engine, state, tree, {
      since: binding.approvedAt,
      isAsExpected: (drift): boolean => isAsExpected(binding, tree, drift),
      signal,
    });
    if (reason) reasons.push(reason);
    if (reason && tree.child) children.add(tree.child);
  }
  return {
    node: binding.node.id,
    reason: reasons.join('; ') || undefined,
    children: children.size > 0 ? [...children] : undefined,
  };
}

/** Records how the steps after each approval have changed its checkouts, so that their changes do not outdate it. */
export async function takeSnapshots({
  run,
  state,
  operation,
  signal,
}: Work): Promise<EventOf<'snapshot.ended'>['left']> {
  const asLeft = async (tree: BoundTree): Promise<BoundTree> => ({
    ...tree,
    left: fingerprint(await driftOf(run.engine, state, tree, signal)),
  });
  const left: { node: string; trees: BoundTree[] }[] = [];
  for (const { node, trees } of [...state.bindings.values()]) {
    if (operation.approvals?.includes(node.id))
      left.push({ node: node.id, trees: await Promise.all(trees.map(asLeft)) });
  }
  return left;
}
