import type { Evidence, EvidenceTree, FileFlag, Sample } from '../../run/evidence.ts';
import type { Round } from '../../run/node.ts';
import { revisionOf, WORKSPACE } from '../../run/workspace.ts';
import type { Subject } from './read-reviews.ts';

/** What is said before the names of the files, most urgent first. */
const FLAGS: Readonly<Record<FileFlag, string>> = {
  secretInCommit: 'A secret has been committed, and a push would publish it',
  secret: 'A secret is in these files of the checkout, and is left out of this review',
  secretInName: 'A secret is in these names of files or directories, and is masked in this review',
  onlyInCommit: 'Committed and then removed or undone, so not in the diff, but a push would publish them',
  gitSetting: "Git's hooks or config were changed, and take effect at the next commit or push",
  lessonEdit: "These lessons were added, changed or removed by no reviewer's decision, and will steer later runs",
  staged: 'Staged in another version than the one shown, which a commit without "git add" would take',
  large: 'Changed, but too large to keep or show',
  worktree: 'Other worktrees lie inside the checkout, and their files are not shown',
  byOthers: 'Changed while no agent of this run was at work, so by another step, run or person',
  byProduct: 'Made by a check or a hook, and so left out of the change',
  earlier: 'Already uncommitted when the first agent began, and so shown apart from its work',
};

const WORKSPACE_FLAGS: typeof FLAGS = {
  ...FLAGS,
  secret: 'A secret is in these files of the workspace, and is left out of this review',
  byOthers: 'A person edited these by hand in the workspace',
};

/** What a reviewer should know before trusting a round's evidence, in plain sentences. Every interface shows them. */
export function roundWarnings({ node }: Subject, round: Round): string[] {
  const before = node.rounds[round.number - 2];
  const lead = revisionOf(round)
    ? `After round ${before?.number} opened,`
    : `The checkout changed after round ${before?.number} opened:`;
  // What the landing did is in the round's notes.
  const stale =
    before?.outdated && !before.outdated.cause
      ? `${lead} ${before.outdated.reason}. ${round.checks?.some(({ outcomes }) => outcomes.length > 0) ? 'The command checks have run again. Other results and artifacts' : 'The checks and artifacts'} are from before that, and are stale.`
      : [];
  return [stale, evidenceWarnings(round.evidence)].flat();
}

/** What a round's diff leaves out or sets apart, and why. */
export function evidenceWarnings({ files, trees, unrecorded = [], problems = [] }: Evidence): string[] {
  const masked = files.filter(({ isMasked }) => isMasked).map(({ path }) => path);
  return [
    ...problems.map((problem) => `Evidence is incomplete: ${problem}`),
    ...(masked.length > 0
      ? [`A secret is in these listed files, and is left out of this review: ${masked.join(', ')}.`]
      : []),
    ...unrecorded.map((directory) =>
      trees.some(({ checkout }) => checkout.startsWith(`${directory}/`))
        ? `${directory} is not a git checkout, so only changes to the checkouts inside it are shown.`
        : `${directory} is not a git checkout, so what an agent changed there is not shown.`,
    ),
    ...trees.flatMap((tree) =>
      treeWarnings(tree).map((text) =>
        trees.length > 1 && tree.checkout !== WORKSPACE ? `${tree.checkout}: ${text}` : text,
      ),
    ),
  ];
}

function treeWarnings({ checkout, flagged = {}, upstream, start, before, commits }: EvidenceTree): string[] {
  const warnings = Object.entries(checkout === WORKSPACE ? WORKSPACE_FLAGS : FLAGS).flatMap(([flag, lead]) => {
    const files = flagged[flag as FileFlag];
    return files ? `${lead}: ${named(files)}.` : [];
  });
  if (upstream) {
    const { count, branch, commit } = upstream;
    const taken = count === 1 ? '1 commit' : `${count} commits`;
    warnings.push(`The change leaves out ${taken} that came from ${branch}, up to ${commit.slice(0, 8)}.`);
  }
  if (start && !before) {
    warnings.push(
      'It is not known how the checkout stood when the first agent began. The change counts from its commit, and leaves out hooks and config.',
    );
  }
  if (commits && commits.count > commits.first.length) {
    warnings.push(`Only the newest ${commits.first.length} of ${commits.count} commits are listed.`);
  }
  return warnings;
}

function named({ first, count }: Sample<string>): string {
  return first.join(', ') + (count > first.length ? ` and ${count - first.length} more` : '');
}
