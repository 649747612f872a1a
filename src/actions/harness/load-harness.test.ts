import { expect, test } from 'vitest';
import { loadAction } from '../attempt.fixture.ts';
import { harnessRun } from './harness-run.ts';

const valid = { provider: 'claude', prompt: 'Go' };
const load = (inputs, root = {}, step = {}) => loadAction(harnessRun, inputs, step, root);

function sectionErrors(key: string, value, root = {}) {
  const checking = { load: (_, { location }) => harnessRun.sections[key].check(value, location, root) };
  return loadAction(checking, {}).errors;
}

test.each([
  [{ prompt: ' ' }, 'with.prompt: with.prompt is required'],
  [{ prompt: undefined }, 'with.prompt is required'],
  [{ prompt: ['a', 'b'] }, 'supports only one command'],
  [{ prompt: { Fix: 'this' } }, 'with.prompt must be a string'],
  [{ stdin: 3 }, 'with.stdin must be a string'],
  [{ provider: null }, 'config.provider is required'],
  [{ provider: 'constructor' }, 'unknown provider "constructor"'],
  [{ binary: 'x' }, 'config.binary is not supported'],
  [{ prompt_args: ['x'] }, 'config.prompt_args is not supported'],
  [{ managed: true }, 'managed OpenCode is unsupported'],
  [{ acp_permission: 'always' }, 'acp_permission must be deny or allow'],
  [
    { provider: 'claude', permision_mode: 'plan' },
    'with.permision_mode: claude has no flag "permision_mode" (did you mean "permission_mode"?)',
  ],
  [{ provider: 'claude', permissionMode: 'plan' }, 'did you mean "permission_mode"?'],
  [{ provider: 'claude', falback: 'codex' }, 'did you mean "fallback"?'],
  [{ fallback: [{ provider: 'codex', sandbx: 'read-only' }] }, 'with.fallback.0.sandbx: codex has no flag'],
  [{ settings: { a: 1 } }, 'with.settings: settings becomes a flag'],
  [{ dirs: [['a']] }, 'dirs becomes a flag'],
  [{ fallback: 'codex' }, 'fallback must be an array of objects'],
  [{ fallback: ['codex'] }, 'fallback[0] must be an object'],
  [{ fallback: [{ provider: 'pi' }, {}] }, 'invalid fallback[1]: config.provider is required'],
  [{ fallback: [{ provider: 'pi', a: {} }] }, 'invalid fallback[0]: a becomes a flag'],
  [{ fallback: [{ provider: 'pi', fallback: [] }] }, 'config.fallback is not supported inside fallback providers'],
])('refuses %j', (inputs, fragment) => {
  expect(load({ ...valid, ...inputs }).errors).toEqual([expect.stringContaining(fragment)]);
});

test.each([
  [{ provider: 'claude', max_turns: 3, session_persistence: false, allowedTools: 'Bash' }, []],
  [{ provider: 'gemini', approvalMode: 'plan', y: true, no_sandbox: true }, []],
  [{ provider: 'gemini', disallowed_tools: 'a' }, ['"disallowed_tools" is not a flag of gemini that Reprise knows']],
  [{ provider: 'boxed', modal: 'a', image: 'b' }, ['claude has no flag "modal" (did you mean "model"?)']],
])('takes the flags of %j, and warns %j', (inputs, fragments) => {
  const root = { working_dir: '.', harnesses: { boxed: { extends: 'claude' } } };
  const { errors, warnings } = load({ prompt: 'Go', ...inputs }, root);
  expect(errors).toEqual([]);
  expect(warnings).toEqual(fragments.map((fragment) => expect.stringContaining(fragment)));
});

test("refuses the step's stdin field", () => {
  expect(load(valid, {}, { stdin: 'file' }).errors).toEqual([expect.stringContaining('with.stdin')]);
});

test.each([
  [{ provider: '${params.agent}', managed: false }, {}],
  [{ provider: 'mine' }, { harnesses: { mine: { binary: 'x' } } }],
  [{}, { harnesses: { claude: null } }],
])('accepts %j under %j', (inputs, root) => {
  expect(load({ ...valid, ...inputs }, root).errors).toEqual([]);
});

test.each([
  [' Go ', 'Go'],
  [' Go\n on\n', ' Go\n on\n'],
  [['Go'], 'Go'],
])('the prompt %j loads as %j', (prompt, loaded) => {
  expect(load({ ...valid, prompt }).loaded.prompt).toBe(loaded);
});

test('the root block fills in what a step leaves unset', () => {
  const harness = { provider: 'claude', model: 'm', 'add-dir': 'a', fallback: [{ provider: 'pi' }] };
  expect(load({ prompt: 'Go' }, { harness })).toMatchObject({ errors: [], loaded: { ...harness, prompt: 'Go' } });
  const own = { prompt: 'Go', provider: 'codex', add_dir: 'b', fallback: [] };
  expect(load(own, { harness }).loaded).toEqual({ ...own, model: 'm' });
  expect(load(own, { harness, harnesses: { codex: { binary: 'x' } } }).loaded['add-dir']).toBe('a');
});

test('warns when no working directory is set', () => {
  expect(load(valid, { name: 'flow' }, { id: 'fix' }).warnings).toEqual([
    expect.stringContaining('step "fix" of workflow "flow" has no explicit working_dir'),
  ]);
  expect(load(valid, { working_dir: '.' }).warnings).toEqual([]);
  expect(load(valid, {}, { working_dir: '$D' }).warnings).toEqual([]);
});

test.each([
  ['claude', 'harness must be an object'],
  [{ model: 'm' }, 'config.provider is required'],
  [{ provider: 'x' }, 'unknown provider "x"'],
  [valid, 'harness.prompt is not supported'],
])('refuses harness: %j', (value, fragment) => {
  expect(sectionErrors('harness', value)).toEqual([expect.stringContaining(fragment)]);
});

test.each([
  ['x', 'harness definition must be an object or null'],
  [{}, 'binary is required'],
  [{ binary: 'x', args: [] }, 'unknown harness definition key "args"'],
  [{ binary: 'x', prefix_args: 'a' }, 'prefix_args must be an array'],
  [{ binary: 'x', option_flags: { a: '' } }, 'option_flags must be'],
  [{ binary: 'x', prompt_mode: 'y' }, 'prompt_mode must be one of: arg, flag, stdin'],
  [{ binary: 'x', prompt_position: 'y' }, 'prompt_position must be one of: before_flags, after_flags'],
  [{ binary: 'x', flag_style: 'y' }, 'flag_style must be one of: gnu_long, single_dash'],
  [{ binary: 'x', prompt_mode: 'flag' }, 'prompt_flag is required when prompt_mode is flag'],
  [{ binary: 'x', prompt_flag: '-q' }, 'prompt_flag is only valid when prompt_mode is flag'],
  [{ protocol: 'acp', transport: 'http' }, 'ACP over a network is unsupported'],
  [{ binary: 'x', protocol: 'acp', prompt_mode: 'stdin' }, 'prompt_mode cannot be used with protocol: acp'],
  [{ binary: 'x', transport: 'stdio' }, 'transport needs protocol: acp'],
])('refuses the definition %j', (definition, fragment) => {
  const harnesses = { mine: definition, deleted: null, fine: { binary: 'x', protocol: 'cli' } };
  expect(sectionErrors('harnesses', harnesses)).toEqual([expect.stringContaining(fragment)]);
});
