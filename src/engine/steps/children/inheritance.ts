import { inheritedFunds, unreportedIn, unreportedLeft } from '../../../run/budget.ts';
import { mayOverlap } from '../../../run/lanes.ts';
import type { Inheritance } from '../../../run/placement.ts';
import type { TreeStart } from '../../../run/shared-trees.ts';
import { roundUsd, tokensOf } from '../../../run/spend.ts';
import type { RunState } from '../../../run/state.ts';
import { Failure } from '../../../values/failure.ts';
import { maskText } from '../../../values/secrets.ts';
import type { Budget } from '../../../workflow/workflow.ts';
import type { Caller, OwnedRun } from '../../drive/owned-run.ts';
import { variablesIn } from '../../environment/pinned.ts';
import type { StepAttempt } from '../body.ts';

/** The run, and those above it that this process drives. */
export function lineOf(run: OwnedRun): OwnedRun[] {
  return run.caller ? [run, ...lineOf(run.caller.run)] : [run];
}

/** The names of the run's workflow and of those above it, on any machine. */
export function callersOf(run: OwnedRun): string[] {
  return lineOf(run).flatMap(({ journal: { state } }) => [state.origin.name, ...(state.inheritance?.callers ?? [])]);
}

/** The checkouts that are under review in the run or above it. Of two entries for one, the later holds. */
export function treesKnownTo(run: OwnedRun): TreeStart[] {
  const states = lineOf(run)
    .toReversed()
    .map(({ journal }) => journal.state);
  return states.flatMap(({ inheritance, sharedTrees }) => [
    ...(inheritance?.trees ?? []),
    ...(sharedTrees?.values() ?? []),
  ]);
}

export function inheritanceFor(
  { step }: StepAttempt,
  child: RunState,
  { run, stamp, feedback }: Caller,
  dirs: readonly string[],
): Inheritance {
  const isOpen = (value: string): boolean => maskText(value, run.journal.secrets) === value;
  const passesAll = step.body.kind === 'child' && step.body.passEnv === true;
  const names = portableNames(run);
  const variables = [...run.environment.handedDown].filter(
    ([name, value]) => (passesAll || names.has(name)) && isOpen(value),
  );
  return {
    variables: Object.fromEntries(variables),
    stamp,
    feedback: feedback && { ...feedback, previousStdout: undefined },
    callers: callersOf(run),
    trees: treesKnownTo(run)
      .filter(({ checkout, filesystem }) => filesystem === child.filesystem || mayOverlap([checkout], dirs))
      .map(({ filesystem, checkout, base, withheld, secrets }) => ({ filesystem, checkout, base, withheld, secrets })),
    budget: budgetFor(child, run),
    mostUnreported: mostUnreportedFor(child, run),
  };
}

/** The other machine could only see such a value masked. */
export function refuseSecrets({ origin }: RunState, { journal }: OwnedRun): void {
  const values = [...origin.params.values.map(([, value]) => value), ...Object.values(origin.variables ?? {})];
  if (values.every((value) => maskText(value, journal.secrets) === value)) return;
  throw new Failure(
    `a secret cannot be passed to a child on another machine; declare it under the secrets of "${origin.name}"`,
  );
}

/** The variables that owe nothing to this machine's environment or files. */
function portableNames(run: OwnedRun): Set<string> {
  const names = new Set<string>();
  for (const { journal, environment } of lineOf(run).toReversed()) {
    const { origin, workflow, inheritance } = journal.state;
    const given = [...origin.params.values, ...Object.entries({ ...inheritance?.variables, ...origin.variables })];
    for (const [name] of given) names.add(name);
    for (const { name, value } of workflow.env) {
      if (variablesIn(value).every((source) => names.has(source))) names.add(name);
      else names.delete(name);
    }
    for (const name of environment.dotenvNames) names.delete(name);
  }
  return names;
}

function budgetFor(child: RunState, run: OwnedRun): Budget | undefined {
  const spent = ({ ledger: { total } }: RunState, limit: keyof Budget): number =>
    total ? (limit === 'usd' ? total.usd : tokensOf(total)) : 0;
  const most = (limit: keyof Budget): number | undefined => {
    const left = lineOf(run).flatMap(({ journal: { state } }) =>
      [state.budget?.[limit], state.inheritance?.budget?.[limit]].flatMap((each) =>
        each === undefined ? [] : each - spent(state, limit),
      ),
    );
    return left.length > 0 ? roundUsd(Math.min(...left) + spent(child, limit)) : undefined;
  };
  const [tokens, usd] = [most('tokens'), most('usd')];
  return tokens === undefined && usd === undefined ? undefined : { tokens, usd };
}

function mostUnreportedFor(child: RunState, run: OwnedRun): Budget {
  const above = lineOf(run).flatMap(({ journal: { state } }) => [state, inheritedFunds(state) ?? []].flat());
  const most = (limit: keyof Budget): number | undefined => {
    const left = Math.min(...above.map((funds) => unreportedLeft(funds, limit)));
    return Number.isFinite(left) ? left + unreportedIn(child.ledger.total, limit) : undefined;
  };
  return { tokens: most('tokens'), usd: most('usd') };
}
