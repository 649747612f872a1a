import { pathsChanged } from './repository.ts';

/** What is wrong with the commits that reached the branch, given what the run's journal says that people were shown. */
export function brokenLandings(repository, events, { steps }) {
  const isReviewed = steps.some(({ id }) => id === 'review');
  const hasChecks = steps.some(({ checks }) => checks);
  const problems = [];
  let [shown, approved] = [undefined, undefined];
  /** The edits of each landing since an agent last worked or a person last approved. */
  let landed = [];
  for (const event of events) {
    if (event.type === 'round.opened') [shown] = event.evidence.trees;
    if (event.type === 'task.completed' && event.node === 'review') [approved, landed] = [shown, []];
    if (event.type === 'attempt.started' && event.node === 'write') [approved, landed] = [undefined, []];
    if (event.feedback?.includes('interrupted')) problems.push('an interruption went back to the agent');
    if (event.type !== 'landing.prepared' || !repository.landed.includes(event.commit)) continue;
    const { parent, tree } = repository.commits.get(event.commit);
    const files = repository.filesOf(tree);
    // The hook's file follows another, and so may rightly be written again.
    const edits = pathsChanged(repository.filesOf(parent), files).flatMap((path) =>
      path === 'formatted' ? [] : `${path}=${files[path]}`,
    );
    if (isReviewed ? landed.length > 0 : edits.some((edit) => landed.flat().includes(edit)))
      problems.push('the change landed twice');
    landed.push(edits);
    if (isReviewed && !(approved && isSameChange(repository, approved, parent, tree)))
      problems.push(`what landed is not what was approved: ${tree}`);
    if (hasChecks && !repository.checked.has(tree)) problems.push(`no check ran on what landed: ${tree}`);
  }
  if (repository.landed.some((commit) => !events.some((event) => event.commit === commit)))
    problems.push('a commit landed that the journal does not name');
  const last = events.findLast(({ type, node }) => type === 'step.ended' && node === 'land');
  if (last?.status === 'succeeded' && approved && !isOnBranch(repository, approved))
    problems.push('the approved change is lost');
  return problems;
}

/** Whether the commit makes the approved edits, to files that are as the reviewer saw them, and no others. */
function isSameChange(repository, { head, tree }, parent, landed) {
  const [base, wanted, before, after] = [head, tree, parent, landed].map((id) => repository.filesOf(id));
  const edited = pathsChanged(base, wanted);
  return (
    pathsChanged(before, after).every((path) => edited.includes(path) && before[path] === base[path]) &&
    edited.every((path) => after[path] === wanted[path])
  );
}

function isOnBranch(repository, { head, tree }) {
  const wanted = repository.filesOf(tree);
  const edited = pathsChanged(repository.filesOf(head), wanted);
  return [...repository.commits.keys()].some(
    (commit) =>
      repository.isAncestor(commit, repository.tip) &&
      edited.every((path) => repository.filesOf(commit)[path] === wanted[path]),
  );
}
