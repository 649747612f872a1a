import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';

const agent = 'action: harness.run, with: {provider: droid, prompt: Fix it.}';

test.for([
  ['the agent', `${agent}}`],
  ['a foreach', `foreach: {items: [a], steps: [{id: one, ${agent}}]}}`],
  ['a child run', `action: dag.run, with: {dag: inner}}\n---\nname: inner\nsteps: [{${agent}}]`],
])('a loop around %s tells the agent of its latest failed check, masked', async ([, body], { box }) => {
  box.env.API_TOKEN = 'the-s3cret-token';
  box.program('droid', 'echo x >> <root>/turns; printf %s "$2" > <root>/prompt-$(wc -l < <root>/turns)');
  box.program('check', 'n=$(wc -l < <root>/turns); echo "failure $n with $TOKEN"; test $n = 3');
  const { code, stderr } = await box.start(`secrets: [{name: TOKEN, provider: env, key: API_TOKEN}]
steps:
  - {id: fix, repeat_policy: {repeat: until, condition: check, limit: 4}, ${body}`);
  expect(code, stderr).toBe(0);
  expect(box.read('prompt-1')).toBe('Fix it.');
  expect(box.read('prompt-2')).toMatch(/^Fix it\.\n\n## Failed Check\n.*\nfailure 1 with \*+\n/s);
  expect(box.read('prompt-3').match(/failure \d/g)).toEqual(['failure 2']);
});
