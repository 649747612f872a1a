import { Coins } from 'lucide-react';
import type { ReactNode } from 'react';
import { countText, describeBudget, describeSpend } from '../../../src/run/spend-text.ts';
import type { UsageView } from '../../../src/run/usage-view.ts';
import type { Budget } from '../../../src/workflow/workflow.ts';
import { counted } from '../format/numbers.ts';

function breakdownOf({ calls, inputTokens, cachedTokens, outputTokens, unpriced }: UsageView): string {
  const tokens = `${countText(inputTokens ?? 0)} in (${countText(cachedTokens ?? 0)} cached), ${countText(outputTokens ?? 0)} out`;
  return [counted(calls, 'call'), inputTokens !== null && tokens, unpriced > 0 && `${unpriced} with no reported cost`]
    .filter(Boolean)
    .join(' · ');
}

/** Tokens and cost in a few words, or nothing if no model or coding agent was called. */
export function Usage({ of, lead, budget }: { of?: UsageView; lead?: string; budget?: Budget }): ReactNode {
  if (!of && !budget) return null;
  const parts = [of && describeSpend(of), budget && `budget ${describeBudget(budget)}`].filter(Boolean);
  return (
    <span className="row muted" title={of && breakdownOf(of)}>
      <Coins /> {lead && `${lead}: `}
      {parts.join(' · ')}
    </span>
  );
}
