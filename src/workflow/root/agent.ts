import type { Field } from '../source/field.ts';
import type { Step, TaskBody } from '../step.ts';
import { bareStep } from '../steps/load-step.ts';
import type { Goal } from '../workflow.ts';

const QUESTION: TaskBody = {
  kind: 'task',
  prompt: 'The agent has a question.',
  form: {
    type: 'object',
    properties: { answer: { type: 'string' } },
    required: ['answer'],
    additionalProperties: false,
  },
  artifacts: [],
};

/** `document` is the root as written, so that a key dropped as invalid is not also reported as missing. */
export function loadGoals(root: Field, document: Field): Goal[] {
  const lacks = (key: string): boolean => !root.get(key) && !document.get(key);
  const tasks = root.at('tasks');
  if (lacks('llm')) root.at('type').error('type: agent requires an llm configuration');
  if (lacks('tasks') || (root.get('tasks') && tasks.items().length === 0)) {
    tasks.error('type: agent requires at least one task');
  }
  const names = new Set<string>();
  return tasks.items().map((task) => {
    const name = task.trimmed('name') ?? '';
    const description = task.trimmed('description') ?? '';
    if (names.has(name)) task.at('name').error(`duplicate task name: ${name}`);
    if (description === '') task.at('description').error(`task "${name}" must declare a description`);
    names.add(name);
    return { name, description, verify: task.trimmed('verify') };
  });
}

/**
 * Adds an agent DAG's own steps. A failed step is shown to the model, so it neither ends the run nor counts as a
 * success.
 */
export function agentSteps(steps: readonly Step[]): Step[] {
  return [
    ...steps.map((step) => ({ ...step, continueOn: { ...step.continueOn, failure: true, markSuccess: false } })),
    bareStep('__agent__', { kind: 'director' }),
    { ...bareStep('ask_user', QUESTION), id: 'ask_user' },
  ];
}
