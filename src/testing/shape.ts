import type { JsonObject } from '../values/json.ts';
import { schemaOf } from '../workflow/json-schema.ts';
import { count, flag, type Keys, requiredText, SCALAR, type Shape, text, textList } from '../workflow/shapes/shape.ts';

/** A key that was left without a value would silently assert nothing, so it is refused. */
function map(about: string, keys: Keys, more?: Shape): Shape {
  const strict = Object.entries(keys).map(([key, shape]) => [key, { ...shape, refusesNull: true }]);
  return { kinds: ['object'], about, keys: Object.fromEntries(strict), ...more };
}

function list(about: string, items: Shape, name: string): Shape {
  return { kinds: ['array'], about, items, empty: `${name} must not be empty` };
}

function named(about: string, values?: Shape): Shape {
  return { kinds: ['object'], about, values };
}

const scalar: Shape = { kinds: SCALAR };
const RUN_STATUSES = ['succeeded', 'failed', 'aborted', 'partially_succeeded', 'rejected'];
const STEP_STATUSES = [...RUN_STATUSES, 'skipped', 'not_started'];
const VERDICTS = { choices: ['met', 'not_met'] };
const OUTCOMES = { choices: ['passed', 'failed'] };

const check = map(
  'How one check comes out.',
  {
    exit_code: count('Of a command. The default is 0.'),
    stdout: text('What a command prints.'),
    accepted: flag("A critic's verdict. By default it accepts unless it has findings."),
    summary: text("A critic's summary."),
    findings: {
      kinds: ['array'],
      items: map('What a critic wants changed.', {
        message: requiredText('message', 'What has to change.'),
        file: text(),
        line: count(),
      }),
    },
  },
  { kinds: ['string', 'object'], ...OUTCOMES },
);

function checks(about: string): Shape {
  return {
    kinds: ['string', 'array'],
    about: `${about}: one word for all, or an entry each.`,
    items: check,
    ...OUTCOMES,
  };
}

const resultKeys: Keys = {
  exit_code: count('The default is 0.'),
  stdout: text('What the step prints. No line break is added.'),
  stderr: text('What the step prints on stderr.'),
  outputs: named('Named outputs, which are published on exit 0.'),
  condition: text('The verdict of a command in repeat_policy.condition after this execution.', VERDICTS),
  files: named('The text that the step writes, by path. null deletes a file.'),
  checks: checks("How the step's checks come out after this execution"),
};

const review = map("A person's decision.", {
  decision: text(undefined, { choices: ['approve', 'reject', 'push_back'], missing: 'decision is required' }),
  values: named("The form's values, or a push-back's feedback."),
  candidate: count('The candidate of best_of that is chosen.', { minimum: 1 }),
});

const callKeys: Keys = { call: text('The name of a step or a tool.'), with: named('Its arguments.') };
const turn = map(
  'One reply of the model.',
  {
    ...callKeys,
    calls: list(
      'Several calls at once.',
      map('One call.', { ...callKeys, call: requiredText('call', 'The name of a step or a tool.') }),
      'calls',
    ),
    say: text('Text of the reply.'),
  },
  { empty: 'a turn needs call, calls or say' },
);

const mock = map('What stands in for a step.', {
  ...resultKeys,
  results: list('One result for each execution. The last is reused.', map('One result.', resultKeys), 'results'),
  precondition: text("The verdict of the step's command preconditions.", VERDICTS),
  review,
  reviews: list('One decision for each wait. The last is reused.', review, 'reviews'),
  baseline: checks("How the step's checks come out before the agent works"),
  candidate: count('The candidate of best_of that the critic prefers.', { minimum: 1 }),
  turns: list("The model's replies, for __agent__.", turn, 'turns'),
  verify: list("How each run of a task's verify comes out, for __agent__.", check, 'verify'),
});

function match(about: string, more?: Shape): Shape {
  const keys = { contains: text('Text that it must contain.'), matches: text('An RE2 pattern that it must match.') };
  return map(about, keys, { schema: { minProperties: 1 }, ...more });
}

const exactOrMatch: Shape = { kinds: ['string', 'object'] };

const assertions: Keys = {
  status: text(undefined, { choices: STEP_STATUSES }),
  attempts: count('How often it was executed.'),
  outputs: named('Named outputs.'),
  stdout: match("The last execution's stdout."),
  stderr: match("The last execution's stderr."),
  prompt: match('What its agent, model or person was last given.', exactOrMatch),
  called_with: map('What its last execution resolved.', {
    run: match('The command.', exactOrMatch),
    with: named("The action's inputs."),
    env: named('Variables.', scalar),
  }),
};

const statusOrMap: Shape = { kinds: ['string', 'object'], choices: STEP_STATUSES };

const stepExpectation = map(
  'A status, or assertions.',
  {
    ...assertions,
    items: {
      kinds: ['array'],
      items: map('A status, or assertions.', assertions, statusOrMap),
      about: 'Inside a foreach or a parallel: what holds for each item in turn.',
    },
  },
  statusOrMap,
);

const notification = map('One mail.', {
  kind: text(undefined, {
    choices: ['mail_on.failure', 'mail_on.success', 'mail_on.wait', 'mail_on_error'],
    missing: 'kind is required',
  }),
  to: textList('Its recipients, in any order.'),
  step: text('The step that failed, for mail_on_error.'),
});

const settingKeys: Keys = {
  params: named('Params, by name.', scalar),
  env: named("Variables, which override the workflow's.", scalar),
  mocks: named('Mocks, by step.', mock),
  default_mock: mock,
  real: { kinds: ['array'], items: text(), about: 'The steps that truly execute.' },
};

const testCase = map('One run of the workflow.', {
  name: requiredText('name', 'Unique in the file.'),
  ...settingKeys,
  precondition: text("The verdict of the workflow's command preconditions.", VERDICTS),
  trigger: text('What context.trigger.type says.', {
    choices: ['manual', 'scheduler', 'webhook', 'retry', 'catchup', 'restart', 'backfill', 'file'],
  }),
  scheduled_at: text('The schedule slot, as an RFC 3339 time.'),
  expect: map(
    'What must hold afterwards.',
    {
      status: text(undefined, { choices: RUN_STATUSES }),
      attempts: count("The run's attempts."),
      notifications: { kinds: ['array'], items: notification, about: 'Every mail, in any order.' },
      steps: named('By step.', stepExpectation),
    },
    { missing: 'expect is required' },
  ),
});

export const testFileShape = map('The tests of one workflow.', {
  dag: text("The workflow's path, from this file. By default it has this file's stem."),
  secrets: named("The values of the workflow's secrets.", scalar),
  ...settingKeys,
  cases: { ...list('The cases.', testCase, 'cases'), missing: 'cases is required' },
});

export function testFileSchema(): JsonObject {
  return { $schema: 'http://json-schema.org/draft-07/schema#', title: 'Reprise test file', ...schemaOf(testFileShape) };
}
