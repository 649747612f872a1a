import { bindingsBefore } from '../../run/binding.ts';
import type { BoundTree } from '../../run/events.ts';
import { mayOverlap } from '../../run/file-locations.ts';
import type { Inheritance } from '../../run/placement.ts';
import { lastRecord, type TreeStart, treeStartOf } from '../../run/shared-trees.ts';
import type { RunState } from '../../run/state.ts';
import type { CallingStep, OwnedRun } from '../../runtime/context/owned-run.ts';
import { callersOf, withParentRuns } from '../../runtime/context/owned-run.ts';
import { sandboxOfRun } from '../../runtime/context/sandbox.ts';
import type { Work } from '../../runtime/context/work.ts';
import { variablesIn } from '../../runtime/environment/pinned.ts';
import { nearestFailedCheck } from '../../runtime/steps/failed-check.ts';
import { Failure } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';

/** The checkouts under review in the run or its ancestors. Where one is listed twice, the later entry wins. */
export function treesKnownTo(run: OwnedRun): TreeStart[] {
  const states = withParentRuns(run)
    .toReversed()
    .map(({ journal }) => journal.state);
  return states.flatMap(({ inheritance, sharedTrees }) => [
    ...(inheritance?.trees ?? []),
    ...(sharedTrees?.values() ?? []),
  ]);
}

export function inheritanceFor(
  work: Work,
  child: RunState,
  { run, stamp, feedback }: CallingStep,
  dirs: readonly string[],
): Inheritance {
  const { step } = work.node;
  const isOpen = (value: string): boolean => maskText(value, run.journal.secrets) === value;
  const passesAll = step.body.kind === 'child' && step.body.passEnv === true;
  const names = portableNames(run);
  const { handedDown, forAgents, dotenvReading } = run.environment;
  const passed = (variables: Variables): Record<string, string> =>
    Object.fromEntries([...variables].filter(([name, value]) => (passesAll || names.has(name)) && isOpen(value)));
  const closed = passesAll ? [...handedDown].filter(([, value]) => !isOpen(value)).map(([name]) => name) : [];
  if (closed.length > 0) {
    run.log.notice(
      `step "${step.name}": pass_env leaves out ${closed.join(', ')}, since no secret or credential goes to another ` +
        `machine; declare them under the secrets of "${child.origin.name}"`,
    );
  }
  return {
    variables: passed(handedDown),
    agentVariables: passesAll ? passed(forAgents.handedDown) : undefined,
    dotenvReading,
    stamp,
    feedback: feedback && { ...feedback, previousStdout: undefined },
    failedCheck: nearestFailedCheck(work),
    sandbox: sandboxOfRun(run),
    callers: callersOf(run),
    trees: treesKnownTo(run)
      .filter(({ checkout, filesystem }) => filesystem === child.filesystem || mayOverlap([checkout], dirs))
      .map(treeStartOf),
    approved: approvedBefore(work),
  };
}

/** The checkouts on workers that were approved before the step, in this run or its ancestors. */
function approvedBefore(work: Work): BoundTree[] | undefined {
  const shown: BoundTree[] = [];
  for (let each: Work | undefined = work; each; each = each.run.caller?.work) {
    const { state, node } = each;
    shown.push(...bindingsBefore(state, node).flatMap(({ trees }) => trees), ...(state.inheritance?.approved ?? []));
  }
  // The steps after an approval may have changed its checkout, and the nearest run has the latest record of that.
  const latest = (tree: BoundTree): BoundTree =>
    withParentRuns(work.run)
      .map(({ journal }) => lastRecord(journal.state, tree))
      .find(Boolean) ?? tree;
  const remote = shown.filter(({ filesystem }) => filesystem !== undefined).map(latest);
  return remote.length > 0 ? remote : undefined;
}

/** Throws if a param or variable of the child holds a secret, which the other machine would only get masked. */
export function refuseSecrets({ origin }: RunState, { journal }: OwnedRun): void {
  const values = [...origin.params.values.map(([, value]) => value), ...Object.values(origin.variables ?? {})];
  if (values.every((value) => maskText(value, journal.secrets) === value)) return;
  throw new Failure(
    `a secret cannot be passed to a child on another machine; declare it under the secrets of "${origin.name}"`,
  );
}

/** The names of the variables that do not depend on this machine's environment or files. */
function portableNames(run: OwnedRun): Set<string> {
  const names = new Set<string>();
  for (const { journal, environment } of withParentRuns(run).toReversed()) {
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
