import type { FileChanges } from '../../run/evidence.ts';
import { describeBudget, describeReported, describeSpend, type UsageView } from '../../run/spend.ts';
import { hasWorkToReport, type RunView, type StepView } from '../../run/views/run-view.ts';

const SHOWN_ATTEMPTS = 10;
const NAMED_FILES = 5;

export function runUsageLines({ usage, budget }: RunView): string[] {
  return [
    ...(usage ? [`usage: ${describeSpend(usage)}`] : []),
    ...(budget ? [`budget: ${describeBudget(budget)}`] : []),
  ];
}

/** What a step used, and for each of its latest attempts and its rounds, what models and coding agents did. */
export function stepUsageLines(step: StepView): string[] {
  if (!hasWorkToReport(step)) return [];
  const { usage, attempts, task } = step;
  const lines = attempts.flatMap(({ usage: used, changes, denials = [] }, index) => {
    const isOnly = attempts.length === 1;
    const facts = [!isOnly && describeReported(used), changes && describeChanges(changes)].filter(Boolean);
    const own = [...(facts.length > 0 ? [facts.join('; ')] : []), ...denials.map((denial) => `denied: ${denial}`)];
    if (index < attempts.length - SHOWN_ATTEMPTS) return [];
    return own.map((line) => (isOnly ? line : `attempt ${index + 1}: ${line}`));
  });
  const rounds = (task?.rounds ?? []).flatMap((round) => labelled(`work for round ${round.number}`, round.usage));
  return [...labelled('usage', usage), ...lines, ...rounds];
}

function labelled(label: string, usage: UsageView | undefined): string[] {
  const text = describeReported(usage);
  return text ? [`${label}: ${text}`] : [];
}

/** `2 files changed: a.ts, b.ts` */
function describeChanges({ count, files }: FileChanges): string {
  if (count === 0) return 'no files changed';
  const names = files.slice(0, NAMED_FILES).map(({ path }) => path);
  if (count > names.length) names.push(`and ${count - names.length} more`);
  return `${count} ${count === 1 ? 'file' : 'files'} changed: ${names.join(', ')}`;
}
