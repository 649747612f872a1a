import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { test } from '../support/sandbox.ts';
import { oneStep } from './workflows.ts';

const decide = (...flags) => ['human-task', 'complete', '-r', 'r', '--step', 's', ...flags, 'flow'];

describe('a faulty command line', () => {
  test.for([
    [['strat'], "unknown command 'strat'"],
    [['human-task', 'finish'], "unknown command 'finish'"],
    [['license'], '"license" is unsupported'],
    [['start'], 'requires the argument <workflow>'],
    [['start', '--nope', 'flow'], 'unknown flag: --nope'],
    [['start', 'flow', '--run-id'], 'flag needs an argument: --run-id'],
    [['start', '--profile=fast', 'flow'], '--profile is unsupported'],
    [['start', 'flow', 'a=1'], "unexpected arguments after DAG definition: a=1 (use '--' before parameters)"],
    [['start', 'missing'], 'failed to load DAG from missing: '],
    [['start', '--labels', 'a', '--tags', 'b', 'flow'], 'cannot be used together'],
    [['start', '--from-run-id', 'r', '-p', 'a=1', 'flow'], 'parameters cannot be provided when using --from-run-id'],
    [['status', 'flow'], 'failed to find the latest run data for DAG'],
    [['status', '-s', 'child', 'flow'], '--sub-run-id requires --run-id'],
    [['status', '-r', 'gone', 'flow'], 'failed to find run data for dag-run ID gone'],
    [['retry', '-r', 'r', '-s', 'child', 'flow'], '--sub-run-id requires --step'],
    [['status', 'flow:gone'], 'failed to find run data for dag-run ID gone of DAG "flow"'],
    [['stop', '-r', 'b', 'flow:a'], 'flow:a and --run-id b name different runs'],
    [['retry', 'flow'], '"run-id"'],
    [['retry', '-r', 'gone', 'flow'], 'failed to find the record for dag-run ID gone'],
    [['retry', '-r', 'r', '--downstream', 'flow'], '--downstream requires --step'],
    [['exec'], 'command is required'],
    [['exec', '--dotenv', 'none.env', '--', 'true'], 'none.env does not exist'],
    [['history', '--last', '1d', '--from', '2026-01-01'], 'cannot use --last with --from or --to'],
    [['history', '--from', '2026-02-30'], 'invalid --from date'],
    [['history', '--status', 'done'], "invalid status 'done'"],
    [['history', '--limit', '0'], 'positive integer'],
    [['dequeue', 'idle'], 'no dag-run found in queue idle'],
    [['schema', 'job'], 'unknown schema "job"'],
    [['schema', 'dag', 'constructor'], 'path "constructor" not found'],
    [decide('--context', 'prod'), 'human-task complete only supports the local context'],
    [decide('--input', 'a=1', '--inputs-json', '{}'), '--input and --inputs-json cannot be used together'],
    [decide('--input', ' =1'), '--input must use key=value form'],
    [decide('--input', 'a=1', '--input', 'a =2'), '--input contains duplicate key "a"'],
    [decide('--inputs-json', '{"a":1,"a":2}'), 'invalid --inputs-json JSON value: duplicate JSON member "a"'],
    [decide('--expected-iteration', '-1'), '--expected-iteration must be a non-negative integer'],
  ])('%j says why, and nothing else', async ([args, message], { box }) => {
    box.workflow(oneStep);
    const { stdout, stderr } = await box.fails(args);
    expect(stdout).toBe('');
    expect(stderr).toMatch(/^Error: /);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/Usage:|\n\s+at /);
  });
});

test('flags may come first, and in every spelling that Dagu takes', async ({ box }) => {
  box.write('other/dags/flow.yaml', oneStep);
  const home = ['--dagu-home', 'other'];
  const quiet = await box.succeeds([...home, '-q', 'start', 'flow', '-r="one"', '--context', 'local']);
  expect(quiet).toMatchObject({ stdout: '', stderr: '' });
  expect((await box.succeeds(['status', ...home, '--json=false', 'flow'])).stdout).toContain('run id: one\n');
});

test('help and the version go to stdout', async ({ box }) => {
  expect((await box.succeeds(['version'])).stdout).toBe(`${manifest.version}\n`);
  const { stdout } = await box.succeeds([]);
  expect(stdout).toMatch(/\n {2}review +Read the evidence/);
  expect(stdout).not.toContain('carry-on');
  expect((await box.succeeds(['human-task', 'push-back', '-h'])).stdout).toContain('--expected-iteration <n>');
  expect((await box.succeeds(['help', 'start'])).stdout).toContain('--params-stdin');
  expect((await box.succeeds(['help', 'keys', 'create'])).stdout).toContain('--surface');
});

test('a reader that goes away is no error, and does not end the run', async ({ box }) => {
  box.workflow(oneStep);
  const { child, ended } = box.spawn(['start', '-r', 'r', 'flow']);
  child.stdout.destroy();
  child.stderr.destroy();
  expect((await ended).code).toBe(0);
  expect((await box.status()).status).toBe('succeeded');
});

test('schema prints the whole, or the part at a path', async ({ box }) => {
  const schema = async (...args) => JSON.parse((await box.succeeds(['schema', ...args])).stdout);
  expect((await schema('dag')).properties).toHaveProperty('steps');
  expect((await schema('dag', 'steps.retry_policy')).properties).toHaveProperty('limit');
  expect((await schema('config', 'queues.enabled')).description).toContain('queued');
});

test("the manual's table names every command, and no other", async ({ box }) => {
  const help = (await box.succeeds(['--help'])).stdout.split('Commands:')[1];
  const [table] = readFileSync(new URL('../../docs/reference/cli.md', import.meta.url), 'utf8').split('\n## ');
  const documented = table.match(/^\| `[^|]*/gm).flatMap((cell) => cell.match(/[a-z-]+/g));
  expect([...documented, 'help'].sort()).toEqual(help.match(/(?<=^ {2})[a-z-]+/gm).sort());
});
