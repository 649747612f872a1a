import { Coins } from 'lucide-react';
import type { ReactNode } from 'react';
import { countText, describeBudget, describeReported, describeSpend, type UsageView } from '../../../src/run/spend.ts';
import type { Budget } from '../../../src/workflow/workflow.ts';
import { counted } from '../format/numbers.ts';

function breakdownOf({ calls, inputTokens, cachedTokens, outputTokens, unpriced, estimated }: UsageView): string {
  const tokens = `${countText(inputTokens ?? 0)} in (${countText(cachedTokens ?? 0)} cached), ${countText(outputTokens ?? 0)} out`;
  return [
    counted(calls, 'call'),
    inputTokens !== null && tokens,
    estimated && `${estimated} estimated from a price list`,
    unpriced > 0 && `${unpriced} with no reported cost`,
  ]
    .filter(Boolean)
    .join(' · ');
}

interface UsageProps {
  readonly of?: UsageView;
  readonly lead?: string;
  readonly budget?: Budget;
  /** Only a run's total says that its figures are unknown. */
  readonly isTotal?: boolean;
}

/** Tokens and cost in a few words, or nothing if no model or coding agent was called. */
export function Usage({ of, lead, budget, isTotal }: UsageProps): ReactNode {
  const spend = isTotal ? of && describeSpend(of) : describeReported(of);
  const parts = [spend, budget && `budget ${describeBudget(budget)}`].filter(Boolean);
  if (parts.length === 0) return null;
  return (
    <span className="row muted" title={of && breakdownOf(of)}>
      <Coins /> {lead && `${lead}: `}
      {parts.join(' · ')}
    </span>
  );
}
