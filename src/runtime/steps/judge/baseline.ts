import { createHash } from 'node:crypto';
import type { ExecutionContext } from '../../../actions/action.ts';
import type { CheckOutcome, Judgement } from '../../../run/judgement.ts';
import { Failure } from '../../../values/failure.ts';
import { resolveText } from '../../../values/resolve.ts';
import { maskText } from '../../../values/secrets.ts';
import type { CommandCheck } from '../../../workflow/step.ts';
import { sandboxOf } from '../../context/sandbox.ts';
import type { Work } from '../../context/work.ts';
import { type CommandResult, runCommandCheck } from '../command-checks.ts';
import { expectByProducts } from '../workspace/by-products.ts';
import type { Change } from './change.ts';

// Runs share a baseline by tree and command, for the day: a tree says nothing of ignored files or of the machine.

const SPACE = { scope: 'checks', namespace: 'baseline' };
const SWEPT_AT_ONCE = 20;
const KEPT_BY_PRODUCTS = 1000;

/** Runs every command check before the step's first attempt. Throws if one cannot start. */
export async function takeBaseline(work: Work, context: ExecutionContext, change?: Change): Promise<Judgement> {
  const { node } = work;
  const { keyValues } = work.run.engine.store;
  const tree = change?.tree;
  const outcomes: CheckOutcome[] = [];
  for (const [index, check] of node.step.checks?.list.entries() ?? []) {
    if (check.kind !== 'command') continue;
    const key = change && (await keyOf(work, context, change, check));
    const kept = key && (await keyValues.get(SPACE, key));
    if (kept) {
      const { passed, output, byProducts = [] } = JSON.parse(kept.value);
      await expectByProducts(work, byProducts);
      outcomes.push({ kind: 'command', name: check.text, tree, passed, output });
      continue;
    }
    const result = await runCommandCheck(work, { node, tree, index }, check, 'baseline');
    const { outcome, ending } = result;
    if (ending === 'not-started') {
      const advice = 'If the agent is to provide it, set baseline: false';
      throw new Failure(`the check "${check.text}" cannot start, so no agent was run. ${advice}.\n${outcome.output}`);
    }
    if (key && ending === 'exited') await keep(work, key, result);
    outcomes.push(outcome);
  }
  return { tree, outcomes };
}

async function keyOf(
  work: Work,
  { scope, workflow }: ExecutionContext,
  change: Change,
  check: CommandCheck,
): Promise<string> {
  const { text } = check;
  // A check that failed in the sandbox may pass once it has been let out.
  const sandbox = check.sandbox ?? sandboxOf(work);
  const declared = [...workflow.env, ...work.node.step.env].map(({ name }) => [name, scope.variables.get(name)]);
  const command = await resolveText(text, scope).catch(() => text);
  const parts = JSON.stringify([change.tree, change.subdirectory, command, declared, sandbox]);
  return `${today(work)}/${createHash('sha256').update(maskText(parts, work.run.journal.secrets)).digest('hex')}`;
}

async function keep(
  work: Work,
  key: string,
  { outcome: { passed, output }, byProducts }: CommandResult,
): Promise<void> {
  const { keyValues } = work.run.engine.store;
  await keyValues.put(
    SPACE,
    key,
    JSON.stringify({ passed, output, byProducts: byProducts.slice(0, KEPT_BY_PRODUCTS) }),
    0,
  );
  for (const old of await keyValues.list(SPACE, '', SWEPT_AT_ONCE)) {
    if (old.key < today(work)) await keyValues.delete(SPACE, old.key);
  }
}

function today({ driver }: Work): string {
  return new Date(driver.now()).toISOString().slice(0, 10);
}
