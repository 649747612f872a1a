import { checkKeys } from './checks.ts';
import { containerShape } from './container.ts';
import { shellKeys } from './inputs.ts';
import { outputKeys } from './outputs.ts';
import { policyKeys } from './policies.ts';
import { sandboxShape } from './sandbox.ts';
import { flag, IDENTIFIER, type Keys, map, SCALAR, type Shape, text, textList, unsupportedKeys } from './shape.ts';

/** Steps are checked one by one as they load, so this shape only points editors at their schema. */
export const nestedStep: Shape = { schema: { $ref: '#/definitions/step' } };

export const logOutputShape: Shape = text('Whether stdout and stderr share one log.', {
  choices: ['separate', 'merged'],
});

export const workerSelectorShape: Shape = {
  kinds: ['string', 'object'],
  about: 'The labels that a worker must have, or `local`.',
  pattern: /^\s*[Ll][Oo][Cc][Aa][Ll]\s*$/,
  mismatch: (value) => `worker_selector must be a map of labels or "local", not "${value}"`,
  values: { kinds: SCALAR },
};

function concurrency(owner: string): Shape {
  return {
    kinds: ['integer'],
    about: 'How many items run at once. The default is 10.',
    minimum: 1,
    maximum: 1000,
    wrongKind: `${owner}.max_concurrent must be an integer from 1 through 1000`,
    outOfRange: `${owner}.max_concurrent must be an integer from 1 through 1000`,
  };
}

function commandShape(name: string, about: string): Shape {
  return {
    kinds: ['string', 'array'],
    about,
    wrongKind: `${name} must be a string or array`,
    empty: 'step command is empty',
    items: { schema: { type: [...SCALAR, 'object', 'null'] } },
  };
}

const parallelItem: Shape = {
  kinds: ['string', 'number', 'object'],
  wrongKind: 'parallel items must be strings, numbers, or objects',
  values: { kinds: SCALAR, wrongKind: 'parameter values must be strings, numbers, or booleans' },
};

const isolationKeys: Keys = { secrets: { unsupported: 'secrets on a step' }, ...unsupportedKeys('untrusted') };

const NO_BODY = 'foreach.steps must contain at least one step';

/** The ways of saying what a step does from before `run` and `action`. */
export const oldStepKeys: Keys = {
  command: { ...commandShape('command', 'Shell text.'), advice: 'use run' },
  script: text('A script.', { advice: 'use run' }),
  shell: { ...shellKeys.shell, advice: 'use run with with.shell' },
  shell_args: { ...shellKeys.shell_args, advice: 'use run with with.shell_args' },
  shell_packages: { ...shellKeys.shell_packages, advice: 'use run with with.shell_packages' },
  exec: { kinds: ['object'], about: 'A program and its arguments.', advice: 'use action: exec' },
  call: text('A child workflow.', { advice: 'use action: dag.run with with.dag' }),
  params: { about: "A child workflow's params.", advice: 'use action: dag.run with with.params' },
  type: text('An executor, or a name from `step_types`.', { advice: 'use action' }),
  config: { kinds: ['object'], about: 'The inputs of `type`.', advice: 'use with' },
  value: text("A router's value.", { advice: 'use action: router.route with with.value' }),
  routes: { kinds: ['object'], about: "A router's routes.", advice: 'use action: router.route with with.routes' },
  llm: { kinds: ['object'], about: "A chat step's model.", advice: 'use action: chat.completion' },
  messages: { kinds: ['array'], about: "A chat step's messages.", advice: 'use action: chat.completion' },
};

export const stepKeys: Keys = {
  id: text('What references call the step.', { schema: { pattern: '^\\s*([a-zA-Z][a-zA-Z0-9_]{0,39})?\\s*$' } }),
  name: text('What status and logs call the step. The default is its id.'),
  description: text('What the step is for.'),
  depends: {
    kinds: [...SCALAR, 'array'],
    about: 'The steps that come first, by name or id.',
    wrongKind: 'depends must be string or array',
    items: { kinds: SCALAR, wrongKind: 'depends must be string or array of strings' },
  },
  run: { ...commandShape('run', 'Shell text: one command, a script, or a list of commands.'), refusesNull: true },
  action: text('The operation to run, with its inputs in `with`.', { empty: 'action is required', refusesNull: true }),
  with: { kinds: ['object'], about: 'The inputs of the action, or the shell of `run`.' },
  foreach: map(
    'Runs a graph of steps once for each item.',
    {
      items: {
        kinds: ['string', 'array'],
        about: 'A list, or text that resolves to a JSON array.',
        missing: 'foreach.items is required',
        wrongKind: 'foreach.items must be string or array',
      },
      steps: { kinds: ['array'], items: nestedStep, missing: NO_BODY, empty: NO_BODY, wrongKind: NO_BODY },
      as: text('What `${foreach.*}` calls the item. The default is `item`.', {
        pattern: IDENTIFIER,
        wrongKind: 'foreach.as must be a string',
        mismatch: () => `foreach.as must match ${IDENTIFIER.source}`,
      }),
      key: text('Names each item. The default is its index.', { wrongKind: 'foreach.key must be a string' }),
      max_concurrent: concurrency('foreach'),
      collect: {
        kinds: ['object'],
        about: 'The values that each item gives back.',
        wrongKind: 'foreach.collect must be an object',
        values: text(undefined, { wrongKind: 'each foreach.collect value must be a string' }),
      },
    },
    { unknownKey: (key) => `unknown foreach field "${key}"` },
  ),
  parallel: {
    kinds: ['string', 'array', 'object'],
    about: 'Runs one child workflow for each item.',
    wrongKind: 'parallel must be string, array, or object',
    items: parallelItem,
    unknownKey: (key) => `unknown parallel field "${key}"`,
    keys: {
      items: { kinds: ['string', 'array'], items: parallelItem, wrongKind: 'parallel.items must be string or array' },
      max_concurrent: concurrency('parallel'),
    },
  },
  container: containerShape("The container for its commands or its coding agent, in place of the root's."),
  working_dir: text("The step's directory."),
  stdin: text('A file to feed to the command.'),
  session: text(
    'With `resume`, a coding agent continues its own conversation after a push-back. That is the default under `checks`.',
    {
      choices: ['fresh', 'resume'],
    },
  ),
  ...checkKeys,
  best_of: {
    kinds: ['array'],
    about: 'Coding agents that each try the task in a copy of the workspace. Each entry is laid over `with`.',
    items: { kinds: ['object'], refusesNull: true },
  },
  sandbox: sandboxShape("Overrides the root's. `true` puts a plain step in the sandbox."),
  ...outputKeys,
  log_output: logOutputShape,
  ...policyKeys,
  pass_env: {
    ...flag('The variables to send to a child on another machine: `true` for all that the workflow declares.'),
    kinds: ['boolean', 'array'],
    items: text(),
  },
  approval: map('Waits for a person after the step succeeds.', {
    prompt: text('What the person is asked.'),
    input: textList('The names of the values to collect.'),
    required: textList('Those of `input` that must be given.'),
    rewind_to: text('The first step that a push-back runs again. The default is this one.'),
  }),
  worker_selector: workerSelectorShape,
  ...oldStepKeys,
  ...unsupportedKeys('dependencies', 'inputs', 'tool_for'),
  ...isolationKeys,
};

export const defaultsKeys: Keys = { ...policyKeys, max_concurrent: concurrency('defaults'), ...isolationKeys };

export const stepShape: Shape = map(undefined, stepKeys, { wrongKind: 'invalid step data: a step must be a map' });
