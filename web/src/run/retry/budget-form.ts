import type { RetryPlan } from '../../../../src/api/schemas/retry-plan.ts';
import { describeSpend } from '../../../../src/run/spend.ts';
import type { Budget } from '../../../../src/workflow/workflow.ts';
import { answerOf, type FormSchema, type FormValues } from '../../components/form-values.ts';

type Funding = NonNullable<RetryPlan['budget']>;

export function budgetForm({ dagName, limits, usage, reached, isInDoubt }: Funding): FormSchema {
  const used = `For the whole run of ${dagName}, which has used ${usage ? describeSpend(usage) : 'nothing'}.`;
  const advice = isInDoubt
    ? 'Some calls did not report what they used. The same amount allows a few more.'
    : 'Its present limit leaves nothing for another call.';
  const about = (limit: keyof Budget): string => (limit === reached ? `${used} ${advice}` : used);
  const { tokens, usd } = limits;
  return {
    properties: {
      ...(tokens && {
        tokens: { type: 'integer', title: 'Budget in tokens', default: tokens, description: about('tokens') },
      }),
      ...(usd && { usd: { type: 'number', title: 'Budget in dollars', default: usd, description: about('usd') } }),
    },
    required: Object.keys(limits),
  };
}

/** The limits to send: those that were changed, and one that needs only to be given again. */
export function budgetToGive(funding: Funding, values: FormValues): Budget | undefined {
  const form = budgetForm(funding);
  const given = Object.entries(answerOf(form, values)).filter(
    ([limit, value]) => value !== form.properties[limit]?.default || (funding.isInDoubt && limit === funding.reached),
  );
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
