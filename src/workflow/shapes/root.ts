import type { ActionCatalog, SectionSpec } from '../action-spec.ts';
import { paramsSchema } from '../params/params-schema.ts';
import type { HandlerKind } from '../workflow.ts';
import { containerRootKeys } from './container.ts';
import { envShape, preconditionsShape } from './policies.ts';
import { sandboxShape } from './sandbox.ts';
import { runRetryShape, serviceKeys } from './services.ts';
import {
  count,
  flag,
  type Keys,
  map,
  SCALAR,
  type Shape,
  text,
  textList,
  textOrList,
  unsupportedKeys,
} from './shape.ts';
import { defaultsKeys, logOutputShape, nestedStep, workerSelectorShape } from './step.ts';

export const HANDLER_NAMES: Readonly<Record<HandlerKind, string>> = {
  init: 'onInit',
  success: 'onSuccess',
  failure: 'onFailure',
  abort: 'onAbort',
  wait: 'onWait',
  exit: 'onExit',
};

const NOT_A_CONST = 'a const must be a literal string, number, or boolean';

const labels: Shape = {
  kinds: ['string', 'array', 'object'],
  about: 'Tags, each `key` or `key=value`.',
  items: { kinds: [...SCALAR, 'object'] },
};

const definitionKeys: Keys = {
  description: text('The description of a step that has none.'),
  input_schema: {
    kinds: ['object'],
    about: "The JSON Schema of a call's `with`.",
    missing: 'input_schema is required',
  },
  template: {
    kinds: ['object'],
    about: 'The step that a call becomes.',
    missing: 'template is required',
    empty: 'template is required',
  },
  output_schema: { kinds: ['object'], about: 'The `output_schema` of a step that has none.' },
};

const rootKeys: Keys = {
  name: text("The workflow's name. The default is the file's.", { wrongKind: 'name must be a non-empty string' }),
  description: text('What the workflow is for.'),
  group: text('The heading under which lists show the workflow.'),
  labels,
  tags: { ...labels, about: 'The old spelling of `labels`.' },
  type: text('How steps are ordered: by edges, one after another, or by a model.', {
    choices: ['graph', 'chain', 'agent', 'controller'],
    mismatch: (type) => `invalid type: ${type}`,
  }),
  steps: {
    kinds: ['array', 'object'],
    about: "The workflow's steps.",
    wrongKind: 'steps must be an array or a map',
    items: { schema: { $ref: '#/definitions/stepEntry' } },
    values: nestedStep,
  },
  tasks: {
    kinds: ['array'],
    about: 'The goals of a `type: agent` workflow.',
    items: map(undefined, {
      name: text(undefined, { missing: 'task name must not be empty', empty: 'task name must not be empty' }),
      description: text('When the goal is met.'),
      verify: text('A command that must exit 0 before the goal counts as completed.', {
        empty: 'verify must not be empty',
      }),
    }),
  },
  consts: {
    kinds: ['array'],
    about: 'Fixed values, read as ${consts.NAME}.',
    wrongKind: 'consts must use list form: one "- name: value" for each',
    items: {
      kinds: ['object'],
      wrongKind: 'consts entries must be single-entry mappings',
      values: { kinds: SCALAR, wrongKind: NOT_A_CONST },
      schema: { minProperties: 1, maxProperties: 1 },
    },
  },
  params: { about: 'The values that a caller can set.', schema: paramsSchema },
  env: envShape,
  dotenv: textOrList('Files of variables, read after `.env`. An empty list reads none.'),
  secrets: {
    kinds: ['array'],
    about: 'Variables whose values are masked wherever they appear.',
    items: map(undefined, {
      name: text('The variable.', { missing: "'name' field is required", empty: "'name' field is required" }),
      provider: text('Where the value comes from: `env`, `file` or `vault`.'),
      key: text('What the provider is asked for.'),
      options: { kinds: ['object'], about: 'Settings for the provider.', values: { kinds: SCALAR } },
      agent: text('The one coding agent that gets it, such as `claude`. No check, hook or other step does.'),
      ref: text("An entry of Dagu's secret registry, which is unsupported."),
    }),
  },
  shell: textOrList('The shell of `run` steps, with any arguments.'),
  shell_args: textList('More arguments for the shell.'),
  working_dir: text("The steps' directory. The default is a new one for each run."),
  workspace: map(
    'A checkout that this run alone works in. `true` takes every default.',
    {
      repo: text('A path or a URL. The default is the repository that holds `working_dir`, or else this file.'),
      base: text('What the work starts from and lands on. The default is the branch that is checked out.'),
      branch: text("The branch that holds the run's work. The default is `reprise/<workflow>/<run id>`."),
      copy: textOrList("Untracked files to bring from the user's checkout."),
      setup: text('A command that makes the directory ready to work in.'),
    },
    { kinds: ['boolean', 'object'] },
  ),
  sandbox: sandboxShape('Contains agents, critics and checks. It is on by default with a workspace.'),
  defaults: map('Fields for every step that does not set them.', defaultsKeys),
  actions: {
    kinds: ['object'],
    about: 'Custom actions: templates that steps call by name.',
    values: map(undefined, {
      ...definitionKeys,
      type: { kinds: [], wrongKind: 'type is not supported for actions' },
    }),
  },
  step_types: {
    kinds: ['object'],
    about: 'The old form of custom actions.',
    advice: 'use actions',
    values: map(undefined, { ...definitionKeys, type: text('An executor.', { missing: 'type is required' }) }),
  },
  preconditions: preconditionsShape,
  handler_on: map(
    'Steps that run when the run starts, waits or ends.',
    Object.fromEntries(Object.keys(HANDLER_NAMES).map((handlerKind) => [handlerKind, nestedStep])),
  ),
  retry_policy: runRetryShape,
  timeout_sec: count('The time allowed for the whole run, in seconds. 0 is no limit.'),
  budget: map('The most that models and coding agents may spend in one run, its children included.', {
    tokens: count('Input and output tokens, cached ones included.', { minimum: 1 }),
    usd: {
      kinds: ['number'],
      about: 'US dollars, as a coding agent reports them or as a price list estimates them.',
      minimum: 0.000001,
      outOfRange: 'usd must be above 0',
    },
  }),
  delay_sec: count('The pause after each step starts, in seconds.'),
  max_active_steps: { kinds: ['integer'], about: 'How many steps run at once. 0 is no limit.' },
  max_clean_up_time_sec: count('The seconds that a stopped step has to end. The default is 5.'),
  max_output_size: count('The most bytes of captured output. The default is 1048576.'),
  log_dir: text("Where the run's logs go."),
  log_output: logOutputShape,
  artifacts: map("The run's artifact directory.", {
    enabled: flag('By default it exists when the workflow uses it.'),
    dir: text('Where artifact directories are made.'),
  }),
  hist_retention_days: count('How many days finished runs are kept. The default is 30.'),
  hist_retention_runs: count('How many finished runs are kept.', {
    minimum: 1,
    outOfRange: 'hist_retention_runs must be > 0',
  }),
  queue: text("The queue that the workflow's runs wait in."),
  max_active_runs: { kinds: ['integer'], about: 'Has no effect. Use `queue`.' },
  restart_wait_sec: count('The pause between the stop and the start of a restart, in seconds.'),
  worker_selector: workerSelectorShape,
  ...containerRootKeys,
  ...serviceKeys,
  ...unsupportedKeys('kubernetes', 's3', 'redis', 'tools'),
  ...unsupportedKeys('dates', 'calendar', 'mail_accounts', 'watch', 'restart_policy', 'llm', 'harness', 'harnesses'),
};

export function sectionsOf(catalog: ActionCatalog): Map<string, SectionSpec> {
  return new Map([...catalog.values()].flatMap((action) => Object.entries(action.sections ?? {})));
}

/** The root's keys, with those that the catalog's actions own. */
export function rootKeysFor(catalog: ActionCatalog): Keys {
  const owned = Array.from(sectionsOf(catalog), ([key, { schema }]) => [key, { schema }]);
  return { ...rootKeys, ...Object.fromEntries(owned) };
}
