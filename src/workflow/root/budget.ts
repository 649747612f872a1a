import type { Spender } from '../action-spec.ts';
import type { Field } from '../source/field.ts';
import type { LoadedStep, Loading } from '../steps/loading.ts';
import type { Budget, Workflow } from '../workflow.ts';

/** Refuses a limit that some step could spend past unseen. */
export function loadBudget(
  steps: readonly LoadedStep[],
  sections: Workflow['sections'],
  { root, catalog, type }: Loading,
): Budget | undefined {
  const field = root.get('budget');
  if (!field) return undefined;
  const budget = { tokens: field.number('tokens'), usd: field.number('usd') };
  if (budget.tokens === undefined && budget.usd === undefined) field.error('budget needs tokens, usd or both');

  const check = (site: Field, { name, reports }: Spender): void => {
    if (budget.usd !== undefined && reports !== 'cost') site.error(unpricedProblem({ name, reports }));
    else if (reports === 'nothing')
      site.warn(`${name} does not report its tokens, so they do not count towards budget`);
  };
  const visit = ({ field: written, step: { body }, inner }: LoadedStep): void => {
    const spenders = body.kind === 'action' ? catalog.get(body.action)?.spenders?.(body.inputs, sections) : [];
    for (const spender of spenders ?? []) check(written, spender);
    inner.forEach(visit);
  };
  steps.forEach(visit);
  if (type === 'agent') check(field.at('usd'), { name: "an agent DAG's model", reports: 'tokens' });
  return budget;
}

export function unpricedProblem({ name, reports }: Spender): string {
  const caveat = reports === 'nothing' ? ', which bounds the steps that report them' : '';
  return `${name} does not report its cost, so budget.usd could not be kept; use budget.tokens instead${caveat}`;
}
