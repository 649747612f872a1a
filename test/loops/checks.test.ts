import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';

const loop = (policy, more = '') => `
working_dir: <root>
secrets: [{ name: TOKEN, provider: env, key: TOKEN }]
steps:
  - { id: work, run: 'echo x >> tally; echo working >&2', repeat_policy: { ${policy} }, ${more} }
`;
const env = { TOKEN: 'made-up-token-value' };

test("a check's two streams are logged and shown with its attempt, masked", async ({ box }) => {
  box.program('check', 'n=$(wc -l < tally); echo "out $n $TOKEN"; echo "err $n" >&2; [ $n = 2 ]');
  const { stderr } = await box.start(loop('repeat: until, condition: check, limit: 3'), [], { env });

  const [step] = (await box.status()).steps;
  expect(step.attempts.map(({ check }) => check)).toEqual([
    {
      command: 'check',
      passed: false,
      error: 'condition was not met: "check" (exit status 1)',
      output: 'out 1 *******\nerr 1\n',
    },
    { command: 'check', passed: true, output: 'out 2 *******\nerr 2\n' },
  ]);
  expect(box.read(step.stderr.slice(box.root.length))).toBe(
    'working\n--- check: check\nout 1 *******\nerr 1\nworking\n--- check: check\nout 2 *******\nerr 2\n',
  );
  expect(stderr).toContain('check: condition was not met: "check" (exit status 1)');
  expect(box.storedWith(env.TOKEN)).toEqual([]);
});

test('only the end of a long output is kept with the attempt', async ({ box }) => {
  await box.start(loop('repeat: until, condition: seq 100000, limit: 1'), [], { env });
  const [{ attempts, stderr }] = (await box.status()).steps;
  expect(attempts[0].check.output).toHaveLength(8192);
  expect(attempts[0].check.output).toMatch(/99999\n100000\n$/);
  expect(box.read(stderr.slice(box.root.length))).toContain('--- check: seq 100000\n1\n2\n');
});

test("a check that outlasts the step's timeout has not passed, and the loop goes on", async ({ box }) => {
  box.program('check', '[ $(wc -l < tally) = 2 ] || { echo stuck; exec sleep 600; }');
  const { code } = await box.start(loop('repeat: until, condition: check, limit: 3', 'timeout_sec: 3'), [], { env });
  expect(code).toBe(0);
  expect((await box.status()).steps[0].attempts.map(({ check }) => check)).toMatchObject([
    { passed: false, error: 'the check timed out after 3s' },
    { passed: true },
  ]);
});

test('a `while` loop does not end as a success because its check hung', async ({ box }) => {
  const { code } = await box.start(loop('repeat: while, condition: sleep 600', 'timeout_sec: 3'), [], { env });
  expect(code).toBe(1);
  expect((await box.status()).steps[0].error).toContain('the check timed out after 3s');
});
