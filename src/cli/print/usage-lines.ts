import { describeChanges } from '../../run/changes-text.ts';
import { describeBudget, describeSpend } from '../../run/spend-text.ts';
import type { RunView, StepView } from '../../run/view.ts';

const SHOWN_ATTEMPTS = 10;

export function runUsageLines({ spend, budget }: RunView): string[] {
  return [
    ...(spend ? [`usage: ${describeSpend(spend)}`] : []),
    ...(budget ? [`budget: ${describeBudget(budget)}`] : []),
  ];
}

/** What a step used, and for each of its latest attempts and its rounds, what models and coding agents did. */
export function stepUsageLines({ spend, attempts, task }: StepView): string[] {
  const lines = attempts.flatMap(({ spend: used, changes, denials = [] }, index) => {
    const isOnly = attempts.length === 1;
    const facts = [used && !isOnly && describeSpend(used), changes && describeChanges(changes)].filter(Boolean);
    const own = [...(facts.length > 0 ? [facts.join('; ')] : []), ...denials.map((denial) => `denied: ${denial}`)];
    if (index < attempts.length - SHOWN_ATTEMPTS) return [];
    return own.map((line) => (isOnly ? line : `attempt ${index + 1}: ${line}`));
  });
  const rounds = (task?.rounds ?? []).flatMap((round) =>
    round.spend ? `work for round ${round.number}: ${describeSpend(round.spend)}` : [],
  );
  return [...(spend ? [`usage: ${describeSpend(spend)}`] : []), ...lines, ...rounds];
}
