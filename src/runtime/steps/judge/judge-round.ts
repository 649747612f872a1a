import { checkedAmong, outcomeOf } from '../../../run/checks.ts';
import { type CheckOutcome, type Judgement, PROTECT, type ShownChecks } from '../../../run/judgement.ts';
import type { StepNode } from '../../../run/node.ts';
import type { Work } from '../../context/work.ts';
import { CheckWork } from '../check-work.ts';
import { runCommandChecks } from '../command-checks.ts';
import { stepExecutionContext } from '../execution-context.ts';
import { objectionsTo } from '../workspace/objections.ts';
import { isInWorkspace } from '../workspace/owner.ts';
import { type Change, currentChange } from './change.ts';
import { breaksProtection, checkProtected } from './protect.ts';

/**
 * How the checks of these steps stand on the files that a round is about to show. Commands that have not judged those
 * files run first. A critic does not: its verdict is shown with the tree that it read.
 */
export async function judgeForRound(work: Work, reviewed: readonly StepNode[]): Promise<ShownChecks[]> {
  const shown: ShownChecks[] = [];
  let hasSoughtObjections = false;
  // The latest step comes first, since it is the one to answer for an objection to the whole workspace.
  for (const node of checkedAmong(reviewed).reverse()) {
    const { cwd } = await stepExecutionContext(new CheckWork(work, { node, index: 0 }));
    const latest = node.checks?.latest;
    const change = await currentChange(work, cwd);
    const seeksObjections: boolean = !hasSoughtObjections && isInWorkspace(work.run, cwd);
    hasSoughtObjections ||= seeksObjections;
    let judgement: Judgement;
    // A later step may have removed the checkout.
    if (latest?.tree && !change) judgement = latest;
    else if (latest && latest.tree === change?.tree) judgement = await completed(work, node, latest);
    else if (!seeksObjections) judgement = await judgedAgain(work, node, change, []);
    else {
      const objections = await objectionsTo(work, cwd);
      judgement = await judgedAgain(work, node, await currentChange(work, cwd), objections);
    }
    shown.unshift({ ...judgement, node: node.id });
  }
  return shown;
}

/** Runs the commands that came after the first failure, so that a person accepts nothing unseen. */
async function completed(work: Work, node: StepNode, latest: Judgement): Promise<Judgement> {
  const commands = await runCommandChecks(work, node, latest.tree, (command) => outcomeOf(latest, command));
  return { tree: latest.tree, outcomes: [...earlier(node, 'rule'), ...commands, ...earlier(node, 'critic')] };
}

async function judgedAgain(
  work: Work,
  node: StepNode,
  change: Change | undefined,
  objections: readonly Pick<CheckOutcome, 'name' | 'output'>[],
): Promise<Judgement> {
  const tree = change?.tree;
  const rules = objections.map((each): CheckOutcome => ({ kind: 'rule', ...each, tree, passed: false }));
  // Others may edit protected files, so those are compared again only to see whether the agent's edit is undone.
  if (breaksProtection(node)) rules.push(checkProtected(node, change));
  else rules.push(...earlier(node, 'rule').filter(({ name }) => name === PROTECT));
  return { tree, outcomes: [...rules, ...(await runCommandChecks(work, node, tree)), ...earlier(node, 'critic')] };
}

function earlier({ checks }: StepNode, kind: CheckOutcome['kind']): CheckOutcome[] {
  return checks?.latest?.outcomes.filter((outcome) => outcome.kind === kind) ?? [];
}
