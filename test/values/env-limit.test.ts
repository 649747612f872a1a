import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';

// The loader lets these pass: they outgrow the limit only because the param is long.
const doubling = Array.from({ length: 14 }, (_, index) => `"E${index + 1}=$E${index}$E${index}"`).join(', ');

test.for([
  ['the root', `env: [${doubling}]\nsteps: [{run: "true"}]`],
  ['a step', `steps: [{run: "true", env: [${doubling}]}]`],
])('env entries of %s that double a param meet the limit by name', async ([, yaml], { box }) => {
  box.workflow(`params: [{name: E0, default: x}]\n${yaml}`);
  const { stdout, stderr } = await box.fails(['start', 'flow', '--', `E0=${'x'.repeat(5000)}`]);
  expect(stdout + stderr).toContain('env E11 exceeds the "env expansion" limit');
});

test('params that double each other meet it too', async ({ box }) => {
  const params = Array.from({ length: 40 }, (_, index) => `{name: P${index + 1}, eval: "$P${index}$P${index}"}`);
  box.workflow(`params: [{name: P0, default: x}, ${params.join(', ')}]\nsteps: [{run: "true"}]`);
  expect((await box.fails(['start', 'flow'])).stderr).toContain('"P24" eval exceeds the "env expansion" limit');
});
