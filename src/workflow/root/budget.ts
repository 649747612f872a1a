import type { Spender } from '../action-spec.ts';
import { calledNames } from '../called-names.ts';
import type { Field } from '../source/field.ts';
import type { LoadedStep } from '../steps/loading.ts';
import type { Budget } from '../workflow.ts';
import type { LoadedDocument } from './load-document.ts';

export function loadBudget(field: Field | undefined): Budget | undefined {
  if (!field) return undefined;
  const budget = { tokens: field.number('tokens'), usd: field.number('usd') };
  if (budget.tokens === undefined && budget.usd === undefined) field.error('budget needs tokens, usd or both');
  return budget;
}

/** Refuses a limit that a step could spend past unseen, in the workflow or in the children that its file holds. */
export function checkBudgets(documents: readonly LoadedDocument[]): void {
  const under = (limit: keyof Budget): Set<LoadedDocument> => {
    const found = new Set(documents.filter(({ workflow }) => workflow.budget?.[limit] !== undefined));
    for (const { workflow, loading } of found) {
      const called = calledNames(workflow, loading.catalog);
      for (const child of documents.slice(1)) if (called.includes(child.name)) found.add(child);
    }
    return found;
  };
  const underUsd = under('usd');
  for (const document of new Set([...underUsd, ...under('tokens')])) {
    for (const [field, spender] of spendersOf(document)) {
      const problem = unboundedProblem(spender, underUsd.has(document) ? 'usd' : 'tokens');
      if (problem) field.error(problem);
    }
  }
}

/** Why the limit could not be kept over this spender, if it could not. */
export function unboundedProblem({ name, reports }: Spender, limit: keyof Budget): string | undefined {
  if (reports === 'cost' || (reports === 'tokens' && limit === 'tokens')) return undefined;
  const problem = `${name} does not report its ${limit === 'usd' ? 'cost' : 'tokens'}, so budget.${limit} could not be kept`;
  if (reports === 'tokens') return `${problem}; use budget.tokens instead`;
  const providers = limit === 'usd' ? 'claude, or codex under budget.tokens,' : 'claude or codex';
  return `${problem}; use ${providers} and set no output format, or remove budget and bound the run with timeout_sec`;
}

function spendersOf({ workflow, graph, handlers, loading: { catalog, root } }: LoadedDocument): [Field, Spender][] {
  const ofStep = ({ field, step: { body }, inner }: LoadedStep): [Field, Spender][] => {
    const own = body.kind === 'action' && catalog.get(body.action)?.spenders?.(body.inputs, workflow.sections);
    return [...(own || []).map((spender): [Field, Spender] => [field, spender]), ...inner.flatMap(ofStep)];
  };
  const spenders = [...graph.steps, ...handlers].flatMap(ofStep);
  if (workflow.type === 'agent') spenders.push([root.at('type'), { name: "an agent DAG's model", reports: 'tokens' }]);
  return spenders;
}
