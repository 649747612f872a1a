import type { ActionCatalog } from '../workflow/action-spec.ts';
import type { Handling } from './plan.ts';
import { effectOf, isCommand, neutralOutputs, requiredOutputs, requiredValues } from './step-facts.ts';
import type { Target } from './targets.ts';
import { type Mock, type MockTurn, resultsOf, reviewsOf } from './test-file.ts';

/** Something of a step that a case leaves unscripted, and which would therefore touch the world or never end. */
export interface Gap {
  readonly message: string;
  /** Adds a neutral answer to the step's mock. */
  mend(mock: Mock): Mock;
}

export function gapsOf(target: Target, { mode, mock }: Handling, catalog: ActionCatalog): Gap[] {
  const { step } = target;
  const { kind } = step.body;
  const gaps: Gap[] = [];
  const add = (isOpen: unknown, message: string, mend: Gap['mend']): void => {
    if (isOpen) gaps.push({ message, mend });
  };
  if (mode !== 'real') {
    const effect = effectOf(step, catalog) ?? 'its body has side effects';
    add(
      mode === 'replace' && !mock,
      `${effect}; mock it${kind === 'foreach' ? '' : ', or list it under real'}`,
      (given) => {
        const required = step.id ? requiredOutputs(step, catalog) : [];
        const outputs = Object.entries(neutralOutputs(step, catalog) ?? {}).filter(([name]) => required.includes(name));
        return outputs.length > 0 ? { ...given, outputs: Object.fromEntries(outputs) } : given;
      },
    );
    add(kind === 'director' && !mock?.turns, 'asks a model; give its turns', (given) => ({
      ...given,
      turns: settlingTurns(target),
    }));
    add(
      step.preconditions.some(isCommand) && !mock?.precondition,
      'a precondition runs a command; give its verdict',
      (given) => ({ ...given, precondition: 'met' }),
    );
    const condition = step.repeat?.mode === 'while' ? 'not_met' : 'met';
    add(
      isCommand(step.repeat?.condition) && resultsOf(mock ?? {}).some((result) => !result.condition),
      'its repeat condition runs a command; give a condition in every result',
      (given) =>
        given.results
          ? { ...given, results: given.results.map((result) => ({ condition, ...result })) }
          : { ...given, condition },
    );
    const isLeaf = kind !== 'foreach' && kind !== 'child';
    add(
      mode === 'run' && isLeaf && step.repeat && !step.repeat.limit && !isCommand(step.repeat.condition),
      'repeats with no limit; give it a result, or list it under real',
      (given) => ({ ...given, exit_code: 0 }),
    );
  }
  const values = requiredValues(step);
  // A model may never ask, and only a question that is asked needs an answer.
  const isAsked = step.name !== 'ask_user';
  add(
    isAsked && Object.keys(values).length > 0 && reviewsOf(mock).length === 0,
    'waits for values from a person; give it a review',
    (given) => ({ ...given, review: { decision: 'approve', values } }),
  );
  return gaps;
}

function settlingTurns({ subjects }: Target): MockTurn[] {
  return subjects[0].workflow.goals.map(({ name }) => ({
    call: 'set_task_status',
    with: { task: name, status: 'completed' },
  }));
}
