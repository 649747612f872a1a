import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { catalog } from '../../actions/catalog.ts';
import { inspect, messagesOf, sourceOf, withRoot, withStep } from '../load.fixture.ts';
import { loadWorkflowFile } from '../load.ts';

function warningsOf(text: string, setting = undefined) {
  const { problems, warnings } = inspect(text, setting);
  expect(problems).toEqual([]);
  return warnings;
}

function atStart(text: string) {
  const heard = [];
  loadWorkflowFile(sourceOf(text), catalog, (warning) => heard.push(warning));
  return heard;
}

/** Each row draws one warning, the same from `validate` and `start`. */
function warns(rows: [text: string, field: string, fragment: string][]) {
  test.each(rows)('%j', (text, field, fragment) => {
    expect(warningsOf(text)).toMatchObject([{ field, message: expect.stringContaining(fragment) }]);
    expect(atStart(text)).toEqual(warningsOf(text));
  });
}

const run = (fields: string) => withStep(`run: x, ${fields}`);
const chat = (inputs: string) => withStep(`action: chat.completion, with: {prompt: p, model: m, ${inputs}}`);
const router = (value: string, pattern: string) =>
  `steps: [{action: router.route, with: {value: "${value}", routes: {"${pattern}": [a]}}}, {id: a, run: x}]`;

describe('a command that is only compared', () => {
  const condition = '{condition: "$(echo yes)", expected: "yes"}';
  warns([
    [run(`preconditions: [${condition}]`), 'steps[0].preconditions[0].condition', '$(echo yes) is never run here'],
    [withRoot('preconditions: [{condition: "`date`", expected: "1"}]'), 'preconditions[0].condition', 'write eval'],
    [run(`repeat_policy: ${condition}`), 'steps[0].repeat_policy.condition', 'leave out expected'],
    [router('$(uname)', 'Linux'), 'steps[0].with.value', 'never run'],
    [
      `defaults: {preconditions: [${condition}]}\nsteps: [{run: a}, {run: b}]`,
      'defaults.preconditions[0].condition',
      'never run',
    ],
    [
      withStep(`foreach: {items: [1], steps: [{run: x, preconditions: [${condition}]}]}`),
      'steps[0].foreach.steps[0].preconditions[0].condition',
      'never run',
    ],
  ]);
});

describe('a reference in a field that takes none', () => {
  const stays = 'stays as written';
  warns([
    [withRoot('labels: ["team=${params.team}"]'), 'labels[0]', '${params.team} stays as written'],
    [withRoot('labels: {team: $TEAM}'), 'labels.team', '$TEAM stays as written'],
    [withRoot('queue: ${QUEUE:-slow}'), 'queue', stays],
    [withRoot('description: For ${params.who}'), 'description', stays],
    [withRoot('secrets: [{name: K, provider: file, key: "${HOME}/key"}]'), 'secrets[0].key', stays],
    [withRoot('params: [{name: dir, default: "$HOME/x"}]'), 'params[0].default', 'use eval'],
    [withRoot('params: {dir: "${HOME}"}'), 'params.dir', 'use eval'],
    [withRoot('schedule: [{expression: "@daily", params: {a: "${env.A}"}}]'), 'schedule[0].params.a', stays],
    [run('name: "deploy ${params.to}"'), 'steps[0].name', stays],
    [run('approval: {prompt: "Ship ${params.v}?"}'), 'steps[0].approval.prompt', stays],
    [run('preconditions: [{condition: a, expected: "${WANT}"}]'), 'steps[0].preconditions[0].expected', stays],
    [run('continue_on: {output: ["${params.text}"]}'), 'steps[0].continue_on.output[0]', stays],
    [router('a', '${params.a}'), 'steps[0].with.routes.${params.a}', stays],
    [withStep('action: template.render, with: {template: "${params.a}"}'), 'steps[0].with.template', stays],
  ]);
});

describe('a key with no effect', () => {
  const none = 'has no effect';
  warns([
    [withRoot('max_active_runs: 1'), 'max_active_runs', none],
    [withRoot('catchup_window: 6h'), 'catchup_window', 'without a schedule'],
    [withRoot('schedule: "@daily"\noverlap_policy: all'), 'overlap_policy', 'without catchup_window'],
    [withRoot('schedule: {expression: "@daily", profile: prod}'), 'schedule.profile', 'never fires'],
    [`${withRoot('')}---\n${withRoot('name: c\nschedule: "@daily"')}`, 'document[1].schedule', 'later document'],
    [withRoot('info_mail: {to: a@example.test}'), 'info_mail', 'without mail_on.success'],
    [withRoot('secrets: [{name: K, provider: env, key: K, options: {field: a}}]'), 'secrets[0].options.field', none],
    [withRoot('artifacts: {enabled: false, dir: out}'), 'artifacts.dir', none],
    [
      withRoot('handler_on: {exit: {run: x, retry_policy: {limit: 2, interval_sec: 1}}}'),
      'handler_on.exit.retry_policy',
      'on a handler',
    ],
    [run('repeat_policy: {limit: 3}'), 'steps[0].repeat_policy', none],
    [run('repeat_policy: {condition: check, exit_code: [1]}'), 'steps[0].repeat_policy.exit_code', none],
    [run('retry_policy: {limit: 2, interval_sec: 0, backoff: true}'), 'steps[0].retry_policy.backoff', none],
    [run('continue_on: {mark_success: true}'), 'steps[0].continue_on.mark_success', none],
    [withRoot('llm: {provider: local, model: m}'), 'llm', none],
    [chat('provider: local, thinking: {enabled: true}'), 'steps[0].with.thinking', 'with the provider local'],
    [chat('provider: openai, thinking: {effort: high}'), 'steps[0].with.thinking.effort', 'without thinking.enabled'],
    [
      chat('provider: gemini, web_search: {enabled: true, blocked_domains: [example.com]}'),
      'steps[0].with.web_search.blocked_domains',
      'with the provider gemini',
    ],
    [chat('provider: local, messages: [{role: user, content: c}]'), 'steps[0].with.messages', 'beside prompt'],
    [
      withRoot('type: agent\ntasks: [{name: t, description: d}]\nllm: {provider: local, model: m, stream: true}'),
      'llm.stream',
      'agent DAG',
    ],
  ]);
});

test.each([
  run('preconditions: [{eval: "$(echo yes)", expected: "re:^yes$"}, "test -n \\"$(date)\\""]'),
  run('preconditions: [{condition: "1", expected: "num:>${params.least}"}]'),
  run('description: "Copies $HOME and ${PWD}", name: costs $5'),
  withRoot('params: [{name: a, eval: "$HOME", default: "see $(notes)", pattern: "^s.*$"}]'),
  withRoot('run_config: {disable_param_edit: true}'),
  `defaults: {retry_policy: {limit: 1, interval_sec: 1}}\n${withRoot('handler_on: {exit: {run: x}}')}`,
  chat('provider: anthropic, thinking: {enabled: true, budget_tokens: 2000}'),
])('%j draws no warning', (text) => expect(warningsOf(text)).toEqual([]));

test('a base config may hold what only some workflows use', () => {
  const base = 'catchup_window: 1h\nllm: {provider: local, model: m}\nerror_mail: {to: a@example.test}';
  expect(warningsOf(withRoot(''), { base })).toEqual([]);
});

test('start hears of references that can never resolve, and not of old spellings', () => {
  expect(messagesOf(atStart('steps: [{command: "echo ${consts.nope}"}]'))).toMatch(
    /^\$\{consts\.nope} was left[^\n]*$/,
  );
});

test('a default working directory is somewhere for an agent to work, but not for that of a child', () => {
  const agent = withStep('action: harness.run, with: {provider: claude, prompt: p}');
  const text = `${agent}---\nname: child\n${agent}`;
  expect(warningsOf(text)).toHaveLength(2);
  expect(warningsOf(text, { defaultWorkingDir: '/srv' })).toMatchObject([{ field: 'document[1].steps[0].with' }]);
});

test.each(readdirSync('examples').filter((name) => !name.endsWith('.test.yaml')))(
  'examples/%s is free of them',
  (name) => {
    const { warnings } = inspect(readFileSync(`examples/${name}`, 'utf8'));
    expect(messagesOf(warnings)).not.toMatch(/no effect|stays as written|never/);
  },
);
