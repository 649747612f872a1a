import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { BUILT_IN_WORKFLOW, withOptions } from './do-workflow.ts';

const OWN = `
workspace: { base: origin/main, setup: make deps }
env: { VERSION: 1.10 }
steps:
  - id: write
    action: harness.run
    with: { provider: claude, model: opus, permission-mode: plan, prompt: "Carefully: \${params.task}" }
    checks: [make test, { critic: { provider: gemini, prompt: Look. } }]
  - action: git.land
    with: { message: Mine }
`;

test('any text is one check', () => {
  const checks = ['a: b, #c\nd', 'true', '1.10', '~', '{x}', `"it's"`];
  expect(load(withOptions(BUILT_IN_WORKFLOW, { checks })).steps[0].checks).toEqual(checks);
});

test('only outside a sandbox is the agent held to editing', () => {
  const config = (options) => load(withOptions(BUILT_IN_WORKFLOW, options)).steps[0].with;
  const prompt = '${params.task}';
  expect(config({ agent: 'codex' })).toEqual({ provider: 'codex', prompt });
  expect(config({ agent: 'codex', sandbox: false })).toEqual({ provider: 'codex', prompt, sandbox: 'workspace-write' });
  expect(config({ sandbox: false })).toEqual({ provider: 'claude', prompt, permission_mode: 'acceptEdits' });
});

test("options change only their own part of a repository's workflow", () => {
  expect(withOptions(OWN, { agent: undefined })).toBe(OWN);
  const text = withOptions(OWN, { agent: 'claude', checks: ['make quick'], setup: '', land: 'push', sandbox: false });
  expect(text).toContain('VERSION: 1.10');
  const expected = { ...load(OWN), workspace: { base: 'origin/main' }, sandbox: false };
  expected.steps[0].checks[0] = 'make quick';
  expected.steps[1].with.via = 'push';
  expect(load(text)).toEqual(expected);
});

test("another agent does not get the first one's flags", () => {
  const { steps } = load(withOptions(OWN, { agent: 'codex', critic: 'claude', land: 'none' }));
  expect(steps).toHaveLength(1);
  expect(steps[0].with).toEqual({ provider: 'codex', prompt: 'Carefully: ${params.task}' });
  expect(steps[0].checks).toMatchObject(['make test', { critic: { provider: 'claude' } }]);
});

test('an option that could mean several steps is refused', () => {
  expect(() => withOptions(`${OWN}  - action: harness.run\n`, { agent: 'codex' })).toThrow('has 2 harness.run steps');
});
