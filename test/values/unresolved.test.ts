import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { scenarios } from '../support/scenarios.ts';

const judge = `type: chain
harnesses: {fake: {binary: say}}
steps:
  - {id: judge, run: "echo 'I read it. {\\"verdict\\": \\"block\\"}'", output: V}`;
const logged = (text) => (_box, _result, view) => expect(readFileSync(view.log, 'utf8')).toContain(text);
const notJson = 'unresolved reference ${V.verdict}: V is not JSON';
const fails = (error = notJson) => ({
  status: 'failed',
  said: [],
  steps: { next: 'failed' },
  error,
  check: logged(error),
});
const lenient = 'continue_on: {failure: true, skipped: true, mark_success: true}';

scenarios([
  ...Object.entries({
    'a negated condition': 'preconditions: [{condition: "${V.verdict}", expected: block, negate: true}], run: say ran',
    'a command condition': `preconditions: [{condition: 'test "\${V.verdict}" = block', negate: true}], run: say ran`,
    exec: 'action: exec, with: {command: say, args: ["${V.verdict}"]}',
    "an agent's prompt": 'action: harness.run, with: {provider: fake, prompt: "It said ${V.verdict}"}',
    'a list of items': 'foreach: {items: ["${V.verdict}"], steps: [{run: say ran}]}',
    'a built output': 'run: "true", output: {verdict: "${V.verdict}"}',
    'outputs.write': 'action: outputs.write, with: {values: {verdict: "${V.verdict}"}}',
    'a collected output': 'foreach: {items: [1], steps: [{run: "true"}], collect: {verdict: "${V.verdict}"}}',
    'a condition, by way of env': 'env: {W: "${V.verdict}"}, preconditions: ["test $W != block"], run: say ran',
  }).map(([place, fields]) => [
    `a path with no value fails ${place}`,
    `${judge}\n  - {id: next, ${fields}}\n  - {id: last, run: say last}`,
    fails(),
  ]),
  [
    'a path with no value fails a router',
    `${judge.replace('type: chain', 'type: graph')}
  - {id: next, depends: judge, action: router.route, with: {value: "\${V.verdict}", routes: {"re:.*": [last]}}}
  - {id: last, run: say last}`,
    fails(),
  ],
  [
    "a root env entry with no value fails the run's precondition",
    `env: {TIER: "\${params.tier}"}\npreconditions: [{condition: $TIER, expected: live, negate: true}]\nsteps: [{run: say ran}]`,
    { ...fails('unresolved reference ${params.tier}: no param is named "tier"'), steps: {} },
  ],
  [
    "a repeat's condition with no value does not hide why its step failed",
    `steps: [{id: next, run: exit 7, output: V, repeat_policy: {repeat: until, condition: "\${V.verdict}", expected: pass}}]`,
    fails('exit status 7; failed to evaluate condition "${V.verdict}"'),
  ],
  [
    'a default in the path stands in for a missing key',
    `type: chain
steps:
  - {run: "echo '{}'", output: V}
  - {action: exec, with: {command: say, args: ['\${V.note // "none"}']}}`,
    { said: ['none'] },
  ],
  [
    "a path with no value fails a child's prompt, by way of a param",
    `${judge}
  - {id: next, action: dag.run, with: {dag: child, params: {task: "\${V.verdict}"}}}
---
name: child
params: [{name: task, type: string}]
harnesses: {fake: {binary: say}}
steps: [{action: harness.run, with: {provider: fake, prompt: "Do \${params.task}"}}]`,
    fails(),
  ],
  [
    'a withheld host variable in a prompt comes with the way to pass it',
    `${judge}\n  - {id: next, action: harness.run, with: {provider: fake, prompt: "Do \${env.CHORE}"}}`,
    { ...fails('or list it under env_passthrough'), env: { CHORE: 'sort the imports' } },
  ],
  [
    'text that only looks like a reference stays text',
    `${judge}\n  - {action: harness.run, with: {provider: fake, prompt: 'Keep $price, \${user.name} and \\\${env.X}'}}`,
    { said: ['Keep $price, ${user.name} and ${env.X}'] },
  ],
  [
    "a path with no value fails a person's prompt",
    `${judge}\n  - {id: next, action: human.task, with: {prompt: "It said \${V.verdict}"}}`,
    fails(),
  ],
  [
    'mark_success does not hide it, and no loop goes round for it',
    `${judge}
  - {id: next, ${lenient}, action: exec, with: {command: say, args: ["\${V.verdict}"]},
     repeat_policy: {repeat: until, condition: say checked; false, limit: 3}}
  - {id: loop, ${lenient}, run: say once, repeat_policy: {repeat: until, condition: "\${V.verdict}", expected: pass, limit: 1}}
  - {id: gated, ${lenient}, preconditions: [{condition: "\${V.verdict}", expected: pass}], run: say ran}`,
    {
      status: 'partially_succeeded',
      exit: 1,
      said: ['once'],
      steps: { next: 'failed', loop: 'failed', gated: 'failed' },
      check: logged(notJson),
    },
  ],
]);
