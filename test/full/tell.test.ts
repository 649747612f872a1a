import { beforeAll, expect } from 'vitest';
import { callTool, hang, say } from '../support/model-script.ts';
import { command, eventually, test } from '../support/sandbox.ts';
import { installClis, realAgents } from './agent-clis-setup.ts';

beforeAll(installClis, 900_000);

const MESSAGE = '/src/cart.ts counts in cents';
const timesTold = ({ text }) => text.split(MESSAGE).length - 1;

function saveWorkflow(box, inputs, root = {}) {
  box.repository({ 'README.md': 'shop\n' });
  const fix = { id: 'fix', action: 'harness.run', output: 'REPLY', with: { prompt: 'Fix the total.', ...inputs } };
  box.workflow(JSON.stringify({ working_dir: '<root>/repo', steps: [fix], ...root }));
}

test('Claude Code takes a message into its running turn, once, though two engines die', async ({ box }) => {
  const { replies, requests, variables, enter, bin } = await realAgents(box);
  // It is found as itself, with no script around it, so the engine is what enters the model's network.
  box.sh(`ln -sf ${bin}/claude bin/claude`);
  const program = [...enter.split(' ').filter(Boolean), process.execPath, command()];
  const env = Object.fromEntries(variables.split(' ').map((pair) => pair.split('=')));
  saveWorkflow(box, { provider: 'claude', allowed_tools: 'Bash' }, { env });
  replies.push(callTool('Bash', { command: 'touch began; until [ -e go ]; do sleep 0.1; done' }), say('In cents.'));

  const first = box.spawn(['start', '--run-id', 'r', 'flow'], { program });
  await eventually('its command', () => box.exists('repo/began'));
  expect((await box.succeeds(['tell', 'flow:r', MESSAGE])).stdout).toContain('It goes into the running turn');
  await eventually('the inbox', () => box.sh('find home -name "inbox-*"'));
  first.child.kill('SIGKILL');
  await first.ended;
  const second = box.spawn(['retry', 'flow:r'], { program });
  await eventually('the second engine', () => second.output.stderr.includes('run started'));
  second.child.kill('SIGKILL');
  box.write('repo/go', '');
  await eventually('its answer', () => requests.length === 2);
  await box.succeeds(['retry', 'flow:r'], { program });

  expect(requests.map(timesTold)).toEqual([0, 1]);
  expect((await box.status()).steps[0]).toMatchObject({
    variables: { REPLY: 'In cents.' },
    told: [{ text: MESSAGE, delivered: 'turn' }],
    usage: { calls: 1, uncounted: 0 },
  });
});

test.for(['claude', 'codex'])(
  '%s behind a script is interrupted, and resumes with the message',
  async (provider, { box }) => {
    const { replies, requests } = await realAgents(box);
    saveWorkflow(box, { provider }, { budget: { tokens: 100_000 } });
    const echo = provider === 'claude' ? callTool('Bash', { command: 'ls' }) : callTool('exec_command', { cmd: 'ls' });
    replies.push({ ...echo, text: 'I will look first.' }, hang, say('In cents.'));
    const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
    await eventually('its second request', () => requests.length === 2);
    expect((await box.succeeds(['tell', 'flow:r', MESSAGE])).stdout).toContain('The agent is interrupted');
    const { code, stderr } = await engine.ended;

    expect(code, stderr).toBe(0);
    expect(requests.map(timesTold)).toEqual([0, 0, 1]);
    expect(requests[2].text).toContain('I will look first.');
    expect((await box.status()).steps[0]).toMatchObject({
      variables: { REPLY: 'In cents.' },
      told: [{ delivered: 'resume' }],
    });
  },
);
