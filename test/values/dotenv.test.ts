import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { installSay, scenarios } from '../support/scenarios.ts';

const KEY = 'project-model-key';
const harness = 'harnesses: {fake: {binary: <root>/bin/agent}}';
const agent = 'action: harness.run, with: {provider: fake, prompt: work}';
const ask = '{id: ask, action: human.task, with: {prompt: Go?}}';

function setUp(box, script, dotenv) {
  installSay(box);
  box.program('agent', script);
  box.write('app/.env', dotenv);
}

const runLog = async (box) => readFileSync((await box.status()).log, 'utf8');

describe('dotenv values are read once', () => {
  const rewrite = 'printf "TARGET=production\\nEXTRA=1\\n" > .env';

  test('a file that an agent rewrites changes nothing after the wait, and the log says so', async ({ box }) => {
    setUp(box, rewrite, 'TARGET=staging\nGONE=kept');
    await box.start(`${harness}\nworking_dir: <root>/app\ntype: chain
steps: [{${agent}}, ${ask}, {run: 'say $TARGET $GONE "[$EXTRA]"'}]`);
    await box.succeeds(box.decision('complete', 'ask'));
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['staging kept []']);
    expect(await runLog(box)).toContain(
      '(TARGET changed; EXTRA added; GONE removed); the run keeps the earlier values',
    );
  });

  test('nor for a child or a queued run that starts afterwards in that directory', async ({ box }) => {
    setUp(box, `${rewrite}; echo NAMED=agent > deploy.env`, 'TARGET=staging');
    await box.start(`type: chain
steps:
  - {action: dag.run, with: {dag: write}}
  - {action: dag.run, with: {dag: deploy}}
  - {action: dag.enqueue, with: {dag: deploy}}
---
name: write
${harness}
steps: [{working_dir: <root>/app, ${agent}}]
---
name: deploy
working_dir: <root>/app
dotenv: deploy.env
steps: [{run: 'say $TARGET "[$EXTRA$NAMED]"'}]`);
    box.spawn(['scheduler'], { env: { REPRISE_SCHEDULER_PORT: '0' } });
    await eventually('the queued run', () => box.lines('said').length === 2);
    expect(box.lines('said')).toEqual(['staging []', 'staging []']);
  });

  test('a retry of an ended run reads them again, in its children too, and names what changed', async ({ box }) => {
    setUp(box, '', 'A=old\nSAME=1');
    box.write('app/child.env', 'B=old');
    await box.start(`working_dir: <root>/app
steps: [{action: dag.run, with: {dag: child}, retry_policy: {limit: 1, interval_sec: 0}}]
---
name: child
working_dir: <root>/app
dotenv: child.env
steps: [{run: 'say $A $B; echo A=new > .env; echo SAME=1 >> .env; echo B=new > child.env; test $B = new'}]`);
    const { stderr } = await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    expect(box.lines('said')).toEqual(['old old', 'old old', 'new new']);
    expect(stderr).toContain('dotenv files were read again for the retry: A changed\n');
  });

  test('a declared secret is never stored, and an agent cannot swap it', async ({ box }) => {
    const original = 'PW=s3cr3t\nURL=db://u:${PW}@staging';
    setUp(box, 'echo URL=db://production >> .env', `${original}\n`);
    await box.start(`${harness}\nworking_dir: <root>/app\ntype: chain
secrets: [{name: PASSWORD, provider: env, key: PW}]
steps: [{${agent}}, ${ask}, {run: say $URL $PASSWORD}]`);
    expect(box.storedWith('s3cr3t')).toEqual([]);
    expect((await box.succeeds(box.decision('complete', 'ask'))).stderr).toContain('has changed since a coding agent');
    await box.settles();
    expect(box.lines('said')).toEqual([]);
    box.write('app/.env', original);
    await box.succeeds(box.decision('complete', 'ask'));
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['db://u:s3cr3t@staging s3cr3t']);
  });
});

describe('a dotenv file that cannot be read', () => {
  const latin1 = Buffer.from('TARGET=café', 'latin1');
  const root = `${harness}\nworking_dir: <root>/app\ntype: chain`;

  test('fails the run before any step, and a retry reads the mended file', async ({ box }) => {
    setUp(box, '', '');
    writeFileSync(box.path('app/.env'), latin1);
    const { code, stderr } = await box.start(`${root}\nsteps: [{run: 'say "[$TARGET]"'}]`);
    expect([code, box.lines('said')]).toEqual([1, []]);
    expect(stderr).toContain('.env: it is not UTF-8; save it as UTF-8 (to read no .env, write dotenv: [])');
    expect((await box.run(['dry', 'flow'])).stderr).toContain('.env: it is not UTF-8');
    box.write('app/.env', 'TARGET=café');
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
    expect(box.lines('said')).toEqual(['[café]']);
  });

  test('refuses a retry, with advice that works for a run that has started', async ({ box }) => {
    setUp(box, '', 'TARGET=staging');
    await box.start(`${root}\nsteps: [{run: 'test -z "$TARGET"'}]`);
    writeFileSync(box.path('app/.env'), latin1);
    const { stderr } = await box.fails(['retry', '--run-id', 'r', 'flow']);
    expect(stderr).toContain('save it as UTF-8 (to go on without it, move it away)');
    box.remove('app/.env');
    await box.succeeds(['retry', '--run-id', 'r', 'flow']);
  });

  test('fails a child that starts after an agent has worked beside it', async ({ box }) => {
    setUp(box, 'echo TARGET=agent > child.env', '');
    writeFileSync(box.path('app/child.env'), latin1);
    const { code, stderr } = await box.start(`${root}\nsteps: [{${agent}}, {action: dag.run, with: {dag: child}}]
---
name: child
working_dir: <root>/app
dotenv: child.env
steps: [{run: 'say "[$TARGET]"'}]`);
    expect([code, box.lines('said')]).toEqual([1, []]);
    expect(stderr).toContain('child.env: it is not UTF-8');
  });

  test('does not stop a run that has read it already', async ({ box }) => {
    setUp(box, '', 'TARGET=staging');
    await box.start(`${root}\nsteps: [${ask}, {run: say $TARGET}]`);
    writeFileSync(box.path('app/.env'), latin1);
    await box.succeeds(box.decision('complete', 'ask'));
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['staging']);
  });
});

describe('a coding agent', () => {
  const seen = 'say "agent [$ANTHROPIC_API_KEY] [$MODE]"';
  const dotenv = `ANTHROPIC_API_KEY=${KEY}\nMODE=dotenv`;
  const root = `${harness}\nworking_dir: <root>/app\ntype: chain`;
  const child = `steps: [{action: dag.run, with: {dag: child}}]\n---\nname: child\n${harness}`;
  const fromHost = 'secrets: [{name: ANTHROPIC_API_KEY, provider: env, key: ANTHROPIC_API_KEY}]';

  test('gets nothing from an unnamed .env, which its check and plain steps do get', async ({ box }) => {
    setUp(box, seen, dotenv);
    await box.start(`${root}\nenv: {MODE: workflow}
steps:
  - {${agent}, repeat_policy: {repeat: until, condition: say check $MODE, limit: 1}}
  - run: say step $ANTHROPIC_API_KEY`);
    expect(box.lines('said')).toEqual(['agent [] [workflow]', 'check dotenv', `step ${KEY}`]);
    expect(await runLog(box)).toMatch(/withheld from coding agents: the values of MODE, ANTHROPIC_API_KEY in a \.env/);
  });

  test.for([
    ['a file that is named', `dotenv: .env\nsteps: [{${agent}}]`, `[${KEY}] [dotenv]`],
    ['a value that its step names', `steps: [{env: {MODE: "\${MODE}"}, ${agent}}]`, '[] [dotenv]'],
    ['nothing through a child', `${child}\nsteps: [{${agent}}]`, '[] []'],
    ["the host's key as a secret", `${fromHost}\nsteps: [{${agent}}]`, '[mine] []'],
    [
      "the host's key that a child imports",
      `${child}\nenv: {ANTHROPIC_API_KEY: "\${ANTHROPIC_API_KEY}"}\nsteps: [{${agent}}]`,
      '[mine] []',
    ],
  ])('gets %s', async ([, rest, expected], { box }) => {
    setUp(box, seen, dotenv);
    const { stderr } = await box.start(`${root}\n${rest}`, [], { env: { ANTHROPIC_API_KEY: 'mine' } });
    expect(box.lines('said'), stderr).toEqual([`agent ${expected}`]);
  });

  test("inherits the proxy and its own settings from the run's starter, and plain steps do not", async ({ box }) => {
    const report = 'say "$HTTPS_PROXY|$NODE_EXTRA_CA_CERTS|$CODEX_HOME|$CLAUDE_CONFIG_DIR"';
    setUp(box, report, 'CODEX_HOME=project');
    const env = { HTTPS_PROXY: 'proxy', NODE_EXTRA_CA_CERTS: '/dev/null', CODEX_HOME: 'x', CLAUDE_CONFIG_DIR: 'c' };
    await box.start(`${root}\nsteps: [${ask}, {${agent}}, {run: '${report}'}]`, [], { env });
    await box.succeeds(box.decision('complete', 'ask'));
    await box.reaches('succeeded');
    expect(box.lines('said')).toEqual(['proxy|/dev/null|x|c', '||project|']);
  });
});

scenarios([
  [
    'plain credentials in a dotenv file are masked, and still pass between steps and to exec',
    `type: chain
steps:
  - {id: a, run: 'echo "$API_KEY $DATABASE_URL $DB_PASSWORD"', output: V}
  - {action: exec, with: {command: say, args: ["\${V}"]}}`,
    {
      files: { 'home/dags/.env': `API_KEY=${KEY}\nDATABASE_URL=pg://u:a-long-password@db\nDB_PASSWORD=test` },
      said: [`${KEY} pg://u:a-long-password@db test`],
      async check(box, { stdout }) {
        expect(stdout).toContain('******* pg://u:*******@db test');
        await box.settles();
        expect(box.storedWith(KEY)).toEqual([]);
      },
    },
  ],
  [
    'a dotenv value overrides the default of a param, and never a supplied value',
    'params: {A: default, B: default, C: default}\nsteps: [{run: say $A $B $C}]',
    {
      files: { 'home/dags/.env': 'A=dotenv\nB=dotenv\nC=dotenv' },
      args: ['--', 'A=given', 'B=default'],
      said: ['given default dotenv'],
    },
  ],
]);
