import { formSchema } from '../forms/form-schema.ts';
import { dockerRunInputs } from './container.ts';
import { type Keys, map, requiredText, SCALAR, type Shape, text, textList, textOrList } from './shape.ts';

export const shellKeys: Keys = {
  shell: textOrList('The shell, with any arguments.'),
  shell_args: textList('More arguments for the shell.'),
  shell_packages: textList('Packages for nix-shell.'),
};

export const runInputs: Shape = map(undefined, shellKeys, {
  unknownKey: (key) => `run only supports shell, shell_args, and shell_packages in with, not ${key}`,
});

function inputsOf(action: string, about: string, keys: Keys): Shape {
  return map(about, keys, { unknownKey: (key) => `${action} does not support with.${key}` });
}

const childKeys: Keys = {
  dag: requiredText('with.dag', 'A document of this file, or another workflow by name or path.'),
  params: { kinds: ['string', 'array', 'object', 'number', 'boolean'], about: "The child's params." },
};

const NO_PROMPT = 'with.prompt must be a non-empty string';
const NO_TARGET = 'with.push_back.rewind_to must be a non-empty step id or name';

function form(name: string, about: string): Shape {
  const wrongKind = `${name} must be an object schema`;
  return { kinds: ['object'], about, refusesNull: true, wrongKind, schema: formSchema };
}

/** The `with` of each action that is part of the language itself. */
export const OWN_ACTIONS = {
  exec: inputsOf('exec', 'Runs one program, with no shell.', {
    command: requiredText('with.command', 'The program.'),
    args: { kinds: ['array'], items: { kinds: SCALAR, wrongKind: 'exec args must be strings or primitive values' } },
  }),
  'docker.run': dockerRunInputs,
  'container.run': dockerRunInputs,
  'dag.run': inputsOf('dag.run', 'Runs a child workflow and waits for it.', childKeys),
  'dag.enqueue': inputsOf('dag.enqueue', 'Queues a run of another workflow.', {
    ...childKeys,
    queue: text("Replaces the child's own queue."),
    title: text("The run's title in lists. By default, the first line of its `task` param."),
    item: { kinds: ['string', 'number'], about: "What the run is for, such as an issue's URL. No item starts twice." },
    after: text('A run, as name:id, that must succeed before this one starts.'),
  }),
  'router.route': inputsOf('router.route', 'Runs only the steps whose route matches a value.', {
    value: requiredText('with.value', 'The value to match.'),
    routes: {
      kinds: ['object'],
      about: 'For each pattern, the names of the steps that run when it matches.',
      missing: 'with.routes is required',
      empty: 'router step requires at least one route',
      values: { kinds: ['array'], items: { kinds: SCALAR }, wrongKind: 'route has no targets: give a list of steps' },
    },
  }),
  'human.task': inputsOf('human.task', 'Waits for a person.', {
    prompt: text('What the person is asked.', { missing: NO_PROMPT, wrongKind: NO_PROMPT, empty: NO_PROMPT }),
    form: form('with.form', 'What the person fills in to complete the task.'),
    artifacts: {
      kinds: ['array'],
      about: "The evidence: paths inside the run's artifact directory.",
      refusesNull: true,
      wrongKind: 'with.artifacts must be an array of artifact paths',
      items: text(undefined, { wrongKind: 'with.artifacts entries must be strings' }),
    },
    remind_every: text('How often to notify again while the task is open, such as `4h`.'),
    expires_after: text('How long each round stays open before the step fails, such as `3d`.'),
    push_back: map(
      'Lets the person send the work back.',
      {
        rewind_to: text('The first step to run again.', { missing: NO_TARGET, wrongKind: NO_TARGET, empty: NO_TARGET }),
        form: form(
          'with.push_back.form',
          'The feedback that the person gives. The default is one optional text, `feedback`.',
        ),
      },
      {
        refusesNull: true,
        wrongKind: 'with.push_back must be an object',
        unknownKey: (key) => `with.push_back does not support ${key}`,
      },
    ),
  }),
} as const;

export type OwnAction = keyof typeof OWN_ACTIONS;

export function isOwnAction(name: string): name is OwnAction {
  return Object.hasOwn(OWN_ACTIONS, name);
}
