import { expect, test } from 'vitest';
import { catalog } from '../../actions/catalog.ts';
import { BUILT_IN_WORKFLOW, withOptions } from '../do/do-workflow.ts';
import { loadWorkflowFile } from '../load.ts';

const load = (text) => loadWorkflowFile({ path: '/flow.yaml', text, readFile: () => undefined }, catalog);
const write = (more = '') =>
  `{ id: write, action: harness.run, with: { prompt: Go }, best_of: [{ provider: claude }, { provider: codex }], ${more} }`;
const review = '{ id: review, action: human.task, with: { prompt: Which? } }';
const chain = (...steps) => `type: chain\nworkspace: true\nsteps: [${steps}]`;

test.each([
  [`steps: [${write()}]`, 'add `workspace: true`'],
  [chain(write().replace(', { provider: codex }', '')), 'from 2 to 9'],
  [chain('{ run: make, best_of: [{}, {}] }'), 'only for harness.run'],
  [chain(write(), '{ id: lint, run: make }', review), 'no files for "lint" until "review"'],
  [chain(write(), '{ id: gate, run: make, approval: {} }'), 'must be a human.task'],
  [`workspace: true\nsteps: [${write()}, { id: lint, run: make }]`, '"lint" must come before or after'],
  [chain(write('when_stuck: ask')), 'needs a human.task'],
  [chain(write('working_dir: ../other')), 'in the workspace'],
  [chain(`{ id: each, foreach: { items: [a], steps: [${write()}] } }`), 'a foreach'],
])('%s is refused', (text, message) => {
  expect(load(text).problems.map((problem) => problem.message)).toEqual([expect.stringContaining(message)]);
});

test('do gives each candidate its own flags where no sandbox holds it', () => {
  const text = withOptions(BUILT_IN_WORKFLOW, { bestOf: ['claude', 'codex'], sandbox: false, isAttended: true });
  const [{ body }] = load(text).file.entry.steps;
  expect(body.bestOf).toEqual({ chooser: 'person', asksWhenStuck: true });
  const [claude, codex] = body.steps.map((step) => JSON.stringify(step.body.inputs));
  expect([claude, codex]).toEqual([expect.stringContaining('acceptEdits'), expect.stringContaining('workspace-write')]);
  expect(codex).not.toContain('acceptEdits');
});
