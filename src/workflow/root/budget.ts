import type { UsageSource } from '../action-spec.ts';
import { calledNames } from '../all-steps.ts';
import type { Field } from '../source/field.ts';
import type { LoadedStep } from '../steps/load-context.ts';
import type { Budget } from '../workflow.ts';
import type { LoadedDocument } from './load-document.ts';

export function loadBudget(field: Field | undefined): Budget | undefined {
  if (!field) return undefined;
  const budget = { tokens: field.number('tokens'), usd: field.number('usd') };
  if (budget.tokens === undefined && budget.usd === undefined) field.error('budget needs tokens, usd or both');
  return budget;
}

/** Rejects a budget if some step, in the workflow or a child in its file, does not report the usage that it limits. */
export function checkBudgets(documents: readonly LoadedDocument[]): void {
  const under = (limit: keyof Budget): Set<LoadedDocument> => {
    const found = new Set(documents.filter(({ workflow }) => workflow.budget?.[limit] !== undefined));
    for (const { workflow, context } of found) {
      const called = calledNames(workflow, context.catalog);
      for (const child of documents.slice(1)) if (called.includes(child.name)) found.add(child);
    }
    return found;
  };
  const underUsd = under('usd');
  for (const document of new Set([...underUsd, ...under('tokens')])) {
    for (const [field, source] of usageSourcesOf(document)) {
      const problem = unboundedProblem(source, underUsd.has(document) ? 'usd' : 'tokens');
      if (problem) field.error(problem);
    }
  }
}

/** The error if `limit` cannot be enforced on this model or agent. */
export function unboundedProblem(
  { name, reports }: UsageSource,
  limit: keyof Budget,
  key: string = limit,
): string | undefined {
  if (reports !== 'nothing') return undefined;
  const problem = `${name} does not report its ${limit === 'usd' ? 'cost' : 'tokens'}, so budget.${key} could not be kept`;
  return `${problem}; use an agent that does, such as claude or codex, and set no output format, or remove budget and bound the run with timeout_sec`;
}

function usageSourcesOf({ workflow, graph, handlers, context: { catalog } }: LoadedDocument): [Field, UsageSource][] {
  const ofStep = ({ field, step: { body, checks }, inner }: LoadedStep): [Field, UsageSource][] => {
    const critics = checks?.list.flatMap((check) => (check.kind === 'critic' ? [check.inputs] : [])) ?? [];
    const own =
      body.kind === 'action' &&
      [body.inputs, ...critics].flatMap(
        (inputs) => catalog.get(body.action)?.usageSources?.(inputs, workflow.sections) ?? [],
      );
    return [...(own || []).map((source): [Field, UsageSource] => [field, source]), ...inner.flatMap(ofStep)];
  };
  return [...graph.steps, ...handlers].flatMap(ofStep);
}
