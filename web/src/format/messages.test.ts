import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inScreenWords, withLabels } from './messages.ts';

test.each([
  ['dag-run ID r not found for DAG flow', 'run r not found for workflow flow'],
  ['DAG "my DAG here" with ID "r" already exists', 'workflow "my DAG here" with ID "r" already exists'],
  ['budget reached at step "__agent__": ("__agent__": 9 tokens)', 'budget reached at the agent: (the agent: 9 tokens)'],
  ['step "review" is at push-back iteration 1, not 0', 'this round had stopped waiting before your decision arrived.'],
  ['parameter "env" is required but missing: pass env=<string>', 'parameter "env" is required but missing'],
  ['has invalid keys: bogus', '"bogus" is not a known key'],
  ['has invalid keys: dir (use "working_dir")', '"dir" is not a known key (use "working_dir")'],
  ['exit status 2\nrecent stderr (tail):\nunknown option --x', 'exit status 2'],
  ['claude: unknown option --trust in /srv/DAG/x', 'claude: unknown option --trust in /srv/DAG/x'],
])('%s', (message, words) => expect(inScreenWords(message)).toBe(words));

test("no message of the engine's sends a reader of the screen to a command-line flag", () => {
  const advice = /\b(with|without|use|pass|add|reprise [a-z -]+) --[a-z]/;
  const lines = ['src/run', 'src/runtime', 'src/cluster', 'src/services', 'src/workspace', 'src/scheduler']
    .flatMap((dir) => readdirSync(dir, { recursive: true }).map((name) => `${dir}/${name}`))
    .filter((path) => /(?<!\.test)\.ts$/.test(path))
    // Only the command line's `dequeue` and `test`, and coding agents, meet the advice of these.
    .filter((path) => !/\/(read-queues|find-tests|authoring-guide)\.ts$/.test(path))
    .flatMap((path) => readFileSync(path, 'utf8').split('\n'))
    .filter((line) => advice.test(line) && !/^\s*(\/\/|\/?\*)/.test(line))
    .map((line) => line.replace(/\$\{\w+\}/g, 'x').replaceAll('\\`', '`'));
  expect(lines.length).toBeGreaterThan(0);
  expect(lines.map(inScreenWords).filter((line) => advice.test(line))).toEqual([]);
});

test('a field goes by its label, and other words stay', () => {
  const labels = { name: 'Name', 'smtp.host': 'Host' };
  expect(withLabels('name: is too long; smtp.host is not a name like a.host', labels)).toBe(
    'Name: is too long; Host is not a name like a.host',
  );
});
