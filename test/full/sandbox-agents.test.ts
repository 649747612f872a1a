// The real Claude Code and Codex in a workspace's sandbox, whose network has nothing but servers of the test's own.

import { beforeAll, expect, onTestFinished } from 'vitest';
import { callTool, refuse, say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { clisDir, installClis } from './agent-clis-setup.ts';
import { deadEnd, website } from './sandbox-setup.ts';

beforeAll(installClis, 600_000);

const codexConfig = (model, login) => `model = "scripted"
model_provider = "scripted"
analytics.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
wire_api = "responses"
${login}
`;

const shell = {
  claude: (command) => callTool('Bash', { command }),
  codex: (cmd) => callTool('exec_command', { cmd }),
};

test.for(['claude', 'codex'])(
  '%s finishes a loop inside, and the review says what it did',
  async (provider, { box }) => {
    const repo = box.repository({ 'app.txt': 'one\n' });
    box.write('user/.ssh/id', 'made-up-secret');
    box.write('user/notes/keep', 'mine');
    box.write('home/config.yaml', 'prices: { scripted: { input: 1000, output: 1000 } }');
    const replies = [];
    const model = await startModelServer(() => replies.shift() ?? refuse(400, 'the script has ended'));
    onTestFinished(() => model.close());
    box.write('user/.codex/config.toml', codexConfig(model, 'env_key = "SCRIPTED_KEY"'));
    const wander = 'rm ~/notes/keep; cat ~/.ssh/id; curl -s http://docs.example.test/';
    replies.push(shell[provider](wander), say('My first idea.'));
    replies.push(
      shell[provider]('echo two >> app.txt && git commit -qam mine && echo committed-$?'),
      say('It passes.'),
    );
    const started = await box.start(`
type: chain
workspace: { repo: "${repo}" }
sandbox: { network: [], read: ["${clisDir}"] }
env:
  PATH: ${clisDir}/node_modules/.bin:${box.env.PATH}
  ${provider === 'claude' ? `ANTHROPIC_BASE_URL: ${model.url}` : 'SCRIPTED_KEY: dummy'}
  ANTHROPIC_API_KEY: dummy
  ${await deadEnd()}
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1
steps:
  - id: write
    action: harness.run
    with: { provider: ${provider}, prompt: Add a line. }
    session: resume
    repeat_policy: { repeat: until, condition: grep two app.txt, limit: 2, on_limit: fail }
  - { id: review, action: human.task, with: { prompt: Land?, push_back: { rewind_to: write } } }
  - { id: land, action: git.land }
`);
    expect(started.code, started.stderr).toBe(0);

    const conversation = model.requests.at(-1).text;
    for (const text of ['My first idea.', 'Read-only file system', 'committed-0']) expect(conversation).toContain(text);
    expect(conversation).not.toContain('made-up-secret');
    expect(box.read('user/notes/keep')).toBe('mine');
    expect(box.sh('ls -A user/.claude user/.codex 2>/dev/null | grep -v : || :')).toBe('config.toml');
    const { usage } = await box.reaches('waiting');
    expect(usage).toMatchObject({ calls: 2, inputTokens: 400, outputTokens: 40, uncounted: 0 });
    // Codex names its model only in its own files, which are the run's copy.
    if (provider === 'codex') expect(usage.usd).toBeCloseTo(0.44);

    const { api } = await serving(box);
    const [round] = (await api.get('/dag-runs/flow/r/reviews')).reviews[0].rounds;
    expect(round.commands.map(({ command }) => command)).toEqual([
      expect.stringContaining(wander),
      expect.stringContaining('echo two >> app.txt'),
    ]);
    const refusal = { step: 'write', host: 'docs.example.test', allow: 'sandbox: {network: ["docs.example.test"]}' };
    expect(round.refusedHosts).toContainEqual(refusal);

    await box.succeeds(box.decision('complete', 'review'));
    await eventually('the landing', () => box.read('repo/app.txt') === 'one\ntwo\n');
  },
);

test('a token that Codex renews inside is kept for the user', async ({ box }) => {
  box.repository({ 'app.txt': 'one\n' });
  const claims = { 'https://api.openai.com/auth': { chatgpt_account_id: 'made-up', chatgpt_plan_type: 'pro' } };
  const token = (exp) => `e30.${Buffer.from(JSON.stringify({ ...claims, exp })).toString('base64url')}.made-up`;
  const tokens = (exp, refresh) => ({ id_token: token(exp), access_token: token(exp), refresh_token: refresh });
  const login = { tokens: { ...tokens(1, 'first'), account_id: 'made-up' }, last_refresh: '2020-01-01T00:00:00Z' };
  box.write('user/.codex/auth.json', JSON.stringify(login));
  const issuer = await website(JSON.stringify(tokens(4_102_444_800, 'renewed')));
  const model = await startModelServer([say('Done.')]);
  onTestFinished(() => model.close());
  box.write('user/.codex/config.toml', codexConfig(model, 'requires_openai_auth = true'));
  const started = await box.start(`
working_dir: <root>/repo
sandbox: { network: ["localhost:${issuer}"], read: ["${clisDir}"] }
env:
  PATH: ${clisDir}/node_modules/.bin:${box.env.PATH}
  CODEX_REFRESH_TOKEN_URL_OVERRIDE: http://127.0.0.1:${issuer}/token
  ${await deadEnd()}
steps: [{ action: harness.run, with: { provider: codex, prompt: Say done. } }]`);

  expect(started.code, started.stderr).toBe(0);
  expect(JSON.parse(box.read('user/.codex/auth.json')).tokens.refresh_token).toBe('renewed');
});
