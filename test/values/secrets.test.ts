import fc from 'fast-check';
import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { installSay, scenarios } from '../support/scenarios.ts';

const secret = 's3cr3t-"quoted"-value';
const env = { HOST_KEY: secret };
const declared = 'secrets: [{name: KEY, provider: env, key: HOST_KEY}]';
const leaksNothing = async (box, { stdout, stderr }) => {
  await box.settles();
  expect(stdout + stderr).not.toContain('s3cr3t');
  expect(box.storedWith('s3cr3t')).toEqual([]);
};

scenarios([
  [
    'a secret reaches steps and passes between them, but no log, output, artifact or error',
    `${declared}
type: chain
steps:
  - {id: a, run: 'echo "$KEY"; echo "v=$KEY" >> $DAGU_OUTPUT_FILE', output: V, outputs: [{name: v}], stdout: {artifact: a.txt}}
  - {id: b, action: jq.filter, with: {filter: ., data: {k: "\${KEY}"}}, output: J}
  - {action: artifact.write, with: {path: b.txt, content: "\${KEY}"}}
  - {foreach: {items: ["\${KEY}"], steps: [{run: 'echo "\${foreach.item}"'}]}}
  - run: say "$V" "\${steps.a.outputs.v}" "\${J.k}" "$(cat \${a.stdout})"; echo "$KEY" >&2; false`,
    { env, status: 'failed', said: [`${secret} ${secret} ${secret} *******`], check: leaksNothing },
  ],
  [
    'nor the pinned variables or params that it came through',
    `params: [{name: p, type: string}]
env: {VIA: "\${HOST_KEY}", URL: "https://u:\${HOST_KEY}@example.com"}
secrets: [{name: KEY, provider: env, key: VIA}]
steps: [{id: ask, action: human.task, with: {prompt: "Use \${KEY}?"}}]`,
    { env: { ...env, DAGU_COPY: secret }, args: ['--', `p=${secret}`], status: 'waiting', check: leaksNothing },
  ],
  [
    "nor a child's data, whether it is the parent's secret or its own",
    `${declared}
steps: [{action: dag.run, with: {dag: child, params: {p: "\${KEY}"}}, output: R}]
---
name: child
secrets: [{name: OWN, provider: file, key: <root>/own}]
steps: [{run: 'say "$p" "$OWN"; echo "$KEY $OWN"', output: V}]`,
    { env, files: { own: 's3cr3t-of-child' }, said: [`${secret} s3cr3t-of-child`], check: leaksNothing },
  ],
  [
    'a secret that cannot be read fails the run before any step',
    `${declared}\nsteps: [{run: say no}]`,
    { status: 'failed', said: [], error: 'environment variable "HOST_KEY" is not set' },
  ],
  [
    'a very short secret leaves the run readable',
    `${declared}\nparams: {a: b}\nsteps: [{id: e, run: echo e, output: V}, {depends: e, run: say $V}]`,
    { env: { HOST_KEY: 'e' }, said: ['e'] },
  ],
]);

const resumed = `env: {VIA: "\${HOST_KEY}"}
secrets: [{name: KEY, provider: env, key: VIA}]
type: chain
steps:
  - {run: 'echo "<$KEY> *******"', output: V}
  - {id: ask, action: human.task, with: {prompt: Go?, form: {type: object, properties: {note: {type: string}}}}}
  - run: say "$V" "$VIA" "\${steps.ask.outputs.note}"`;

test('a resumed run gets the real value back, and a mask that was only text stays text', async ({ box }) => {
  installSay(box);
  await box.start(resumed, [], { env });
  const result = await box.succeeds(box.decision('complete', 'ask', '--input', `note=${secret}`), { env });
  await box.reaches('succeeded');
  expect(box.lines('said')).toEqual([`<${secret}> ******* ${secret} ${secret}`]);
  await leaksNothing(box, result);
});

test('a process that cannot read a secret leaves the run queued and says which', async ({ box }) => {
  installSay(box);
  await box.start(resumed, [], { env });
  expect((await box.succeeds(box.decision('complete', 'ask'))).stderr).toContain('KEY');
  await eventually('the reason', async () => (await box.succeeds(['status', 'flow'])).stdout.includes('"KEY"'));
  expect([(await box.status()).status, box.lines('said')]).toEqual(['queued', []]);
  await box.succeeds(box.decision('complete', 'ask'), { env });
  await box.reaches('succeeded');
});

test('no stored byte holds a secret, however the output was chunked', async ({ box }) => {
  box.write(
    'drip.cjs',
    `const { writeSync } = require('node:fs');
const text = Buffer.from('a' + process.env.KEY + ' ' + JSON.stringify(process.env.KEY) + process.env.KEY);
const cuts = [0, ...process.argv.slice(2).map((cut) => cut % text.length).sort((a, b) => a - b), text.length];
for (let i = 1; i < cuts.length; i++) {
  for (const fd of [1, 2]) writeSync(fd, text.subarray(cuts[i - 1], cuts[i]));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3);
}`,
  );
  const cases = fc.record({
    tail: fc.string({ unit: fc.constantFrom('a', 'é', '"', '\\', '\n', '<', ' ', '語'), minLength: 1, maxLength: 8 }),
    chunkings: fc.array(fc.array(fc.nat(), { minLength: 1, maxLength: 12 }), { minLength: 4, maxLength: 4 }),
  });
  const property = fc.asyncProperty(cases, async ({ tail, chunkings }) => {
    const steps = chunkings.map((cuts, index) => ({
      run: `node <root>/drip.cjs ${cuts.join(' ')}; exit ${index % 2}`,
      output: `V${index}`,
      stdout: { artifact: `${index}.txt` },
    }));
    box.workflow(`${declared}\nsteps: ${JSON.stringify(steps)}`);
    const result = await box.fails(['start', 'flow'], { env: { HOST_KEY: `s3cr3t-${tail}-z` } });
    expect(result.stdout).toContain('a******* "*******"*******');
    await leaksNothing(box, result);
  });
  await fc.assert(property, { seed: 20_270_105, numRuns: 5, endOnFailure: true });
});

test('a run that would store a secret of its caller is not queued', async ({ box }) => {
  const { code } = await box.start(
    `secrets: [{name: KEY, provider: env, key: GIVEN}]
steps:
  - {action: dag.enqueue, with: {dag: later}, parallel: [fine, "n=\${KEY}"]}
  - {action: dag.enqueue, with: {dag: later, params: n=1}, parallel: ["\${KEY}"]}
  - {action: dag.enqueue, with: {dag: later, queue: "\${KEY}"}}
---
name: later
steps: [{action: noop}]`,
    [],
    { env: { GIVEN: 'opensesame' } },
  );
  expect(code).toBe(1);
  for (const { error } of (await box.status()).steps) expect(error).toContain('a secret cannot be a param');
  expect((await box.succeeds(['history', 'later'])).stdout).toBe('');
  expect(box.storedWith('opensesame')).toEqual([]);
});
