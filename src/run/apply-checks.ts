import { commandsOf, failureIn, outcomeOf } from './checks.ts';
import type { EventOf } from './events.ts';
import {
  type CheckHistory,
  detailsOf,
  isBlocking,
  type Judgement,
  type ShownChecks,
  titleOfCheck,
} from './judgement.ts';
import type { StepNode } from './node.ts';
import type { RunState } from './state.ts';

/** Records the result of a check operation of a step with `checks`. */
export function recordChecks(node: StepNode, event: EventOf<'check.ended'>): void {
  const { verdict, error, baseline, judgement, protectedFiles, logEnds } = event;
  const history = historyOf(node);
  if (baseline) history.baseline = baseline;
  if (protectedFiles) history.protectedFiles = protectedFiles;
  const record = node.attempts.at(-1);
  if (!record?.result || record.logs !== node.pass.logs) return;
  // The checks' output follows the attempt's in the log, and is read with it.
  if (logEnds) record.result = { ...record.result, logEnds };
  if (verdict === 'aborted') return;
  if (judgement) noteJudgement(node, judgement, verdict === 'met');
  const failure = failureIn(judgement);
  record.judgement = judgement;
  record.check = failure
    ? { command: titleOfCheck(failure), passed: false, output: detailsOf(failure) }
    : { command: judgement?.outcomes.map(titleOfCheck).join(', ') ?? '', passed: verdict === 'met', error };
}

/** A round may have run the checks again, on files that had changed since. */
export function noteShownChecks(state: RunState, shown: readonly ShownChecks[] = []): void {
  for (const judgement of shown) {
    const node = state.nodes.get(judgement.node);
    if (node) noteJudgement(node, judgement, !failureIn(judgement));
  }
}

/** A person who completes a round accepts the failures that it showed. */
export function acceptShownChecks(state: RunState, shown: readonly ShownChecks[] = []): void {
  for (const { node: id, tree, outcomes } of shown) {
    const node = state.nodes.get(id);
    if (!node) continue;
    for (const outcome of outcomes) {
      if (outcome.kind === 'command' && !outcome.passed) historyOf(node).accepted.add(outcome.name);
    }
    const accepted = outcomes.map((outcome) => (isBlocking(outcome) ? { ...outcome, isAccepted: true } : outcome));
    noteJudgement(node, { tree, outcomes: accepted }, true);
  }
}

function noteJudgement(node: StepNode, judgement: Judgement, hasPassed: boolean): void {
  const history = historyOf(node);
  history.latest = judgement;
  const commands = commandsOf(node.step);
  for (const command of commands) if (outcomeOf(judgement, command)?.passed) history.accepted.delete(command);
  if (hasPassed && commands.every((command) => outcomeOf(judgement, command))) history.passedTree = judgement.tree;
}

function historyOf(node: StepNode): CheckHistory {
  node.checks ??= { accepted: new Set() };
  return node.checks;
}
