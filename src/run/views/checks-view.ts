import { commandsOf, outcomeOf } from '../checks.ts';
import type { CheckOutcome, CriticFinding, Judgement } from '../judgement.ts';
import type { Round, StepNode } from '../node.ts';
import type { RunState } from '../state.ts';

/** `accepted`: it fails, and a person has let that stand. `not-run`: an earlier check failed, or none has run yet. */
export const checkStatuses = ['passed', 'failed', 'accepted', 'not-run'] as const;

export interface CheckView extends Pick<CheckOutcome, 'kind' | 'name' | 'tree' | 'output'> {
  readonly status: (typeof checkStatuses)[number];
  /** How a command came out before the step's first attempt. */
  readonly before?: 'passed' | 'failed';
  /** It judged other files than these, so its line numbers may be off. */
  readonly isStale?: boolean;
  readonly findings?: CriticFinding[];
}

/** How one step's checks stand on a tree. */
export interface ChecksView {
  readonly step: string;
  /** Absent outside git. */
  readonly tree?: string;
  readonly baselineTree?: string;
  readonly results: CheckView[];
}

/** Undefined if there is nothing to show. */
export function viewChecks(node: StepNode, judgement = node.checks?.latest): ChecksView | undefined {
  const { baseline } = node.checks ?? {};
  const { tree, outcomes = [] } = judgement ?? {};
  const before = (name: string): CheckView['before'] => {
    const outcome = outcomeOf(baseline, name);
    return outcome && (outcome.passed ? 'passed' : 'failed');
  };
  const results = outcomes.map(
    ({ passed, isAccepted, findings, ...outcome }): CheckView => ({
      ...outcome,
      status: passed ? 'passed' : isAccepted ? 'accepted' : 'failed',
      before: outcome.kind === 'command' ? before(outcome.name) : undefined,
      isStale: outcome.tree !== tree || undefined,
      findings: findings && [...findings],
    }),
  );
  if (judgement ?? baseline)
    results.push(...notRun(node, judgement).map((check) => ({ ...check, before: before(check.name) })));
  return results.length > 0 ? { step: node.id, tree, baselineTree: baseline?.tree, results } : undefined;
}

function notRun({ step }: StepNode, judgement: Judgement | undefined): CheckView[] {
  const commands = commandsOf(step).filter((name) => !outcomeOf(judgement, name));
  const critics =
    step.checks?.list.flatMap((check) => (check.kind === 'critic' ? String(check.inputs.provider) : [])) ?? [];
  const heard = judgement?.outcomes.filter(({ kind }) => kind === 'critic').length ?? 0;
  return [
    ...commands.map((name): CheckView => ({ kind: 'command', name, status: 'not-run' })),
    ...critics.slice(heard).map((name): CheckView => ({ kind: 'critic', name, status: 'not-run' })),
  ];
}

export function viewRoundChecks(state: RunState, { checks = [] }: Pick<Round, 'checks'>): ChecksView[] {
  return checks.flatMap((shown) => {
    const node = state.nodes.get(shown.node);
    return (node && viewChecks(node, shown)) ?? [];
  });
}

export function shortTree(tree: string): string {
  return tree.slice(0, 12);
}

/** A check's result in words, beside how it stood before the agent began. */
export function describeCheck({ kind, status, before, isStale, tree }: CheckView): string {
  const where = isStale && tree ? `, on the earlier tree ${shortTree(tree)}` : '';
  if (status === 'not-run') return before ? `not run yet; ${before} before the agent began` : 'not run yet';
  const isPassed = status === 'passed';
  const [good, bad] = kind === 'critic' ? ['accepts it', 'wants changes'] : ['passes', 'fails'];
  const contrast = before === 'failed' ? (isPassed ? ' now; failed before' : '; failed before too') : '';
  const regression = before === 'passed' && !isPassed ? ' now; passed before' : '';
  const accepted = status === 'accepted' ? '; a person has accepted that' : '';
  return `${isPassed ? good : bad}${contrast}${regression}${where}${accepted}`;
}

export interface PlacedFinding extends CriticFinding {
  readonly critic: string;
  readonly file: string;
}

/** The findings that name a file, of critics that read these very files. */
export function placedFindings(checks: readonly ChecksView[]): PlacedFinding[] {
  return checks
    .flatMap(({ results }) => results.filter(({ isStale }) => !isStale))
    .flatMap(({ name, findings = [] }) =>
      findings.flatMap(({ file, ...finding }) => (file ? { ...finding, file, critic: name } : [])),
    );
}
