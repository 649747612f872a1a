import { expect } from 'vitest';
import { ACP_AGENT } from '../support/acp-agent.ts';
import { eventually, test } from '../support/sandbox.ts';

function save(box, steps) {
  box.write('agent.cjs', ACP_AGENT);
  box.workflow(`
type: graph
working_dir: <root>
harnesses:
  any: {protocol: acp, binary: node, prefix_args: [<root>/agent.cjs, <root>]}
  mute: {protocol: acp, binary: "true"}
steps:${steps}`);
}

const heard = (box) => box.lines('heard').map((line) => JSON.parse(line));

test('an ACP agent is answered while no engine runs, and goes on in its session', async ({ box }) => {
  save(
    box,
    `
  - id: fix
    action: harness.run
    with: {provider: any, prompt: work, stdin: More., acp_permission: allow}
    session: resume
    repeat_policy: {repeat: while, limit: 2}`,
  );
  const engine = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the prompt', () => box.read('heard').includes('session/prompt'));
  engine.child.kill('SIGKILL');
  await engine.ended;
  box.write('go', '');
  await eventually('the permission', () => box.read('heard').includes('o-allow_once'));
  await box.succeeds(['retry', 'flow:r']);

  const requests = heard(box).filter(({ method }) => method);
  expect(requests.map(({ method }) => method).join(' ')).toBe(
    'initialize session/new session/prompt initialize session/load session/prompt',
  );
  expect(requests[1].params).toEqual({ cwd: box.root, mcpServers: [] });
  expect(requests[2].params.prompt).toEqual([{ type: 'text', text: 'work\n\nMore.' }]);
  expect(heard(box).find(({ id }) => id === 'file').error.code).toBe(-32601);
  const [fix] = (await box.status()).steps;
  expect(box.sh(`cat ${fix.stdout}`).split('\n')).toEqual(Array(2).fill('Let me see. {"chose": "o-allow_once"}'));
  expect(box.sh(`head -2 ${fix.activity}`)).toBe('says: Let me see.\ntool: Shell: make');
  expect(fix.usage).toMatchObject({ calls: 2, inputTokens: 200, cachedTokens: 80, outputTokens: 10, uncounted: 0 });
});

test('only an ACP turn that ends with nothing denied succeeds', async ({ box }) => {
  save(
    box,
    `
  - {id: denied, action: harness.run, with: {provider: any, prompt: work}}
  - {id: refused, action: harness.run, with: {provider: any, prompt: refuse}}
  - {id: crashed, action: harness.run, with: {provider: any, prompt: crash}}
  - {id: mute, action: harness.run, with: {provider: mute, prompt: work}}
  - id: typed
    action: harness.run
    with: {provider: mute, prompt: work, fallback: [{provider: any, acp_permission: allow}]}
    output_schema: {type: object, properties: {chose: {type: string}}}`,
  );
  box.write('go', '');
  await box.fails(['start', '--run-id', 'r', 'flow']);
  expect((await box.status()).steps).toMatchObject([
    { error: expect.stringContaining('ACP permission request denied'), attempts: [{ denials: ['make'] }] },
    { error: 'the agent failed: prompt stopped: refusal' },
    { error: 'exit status 3: it ended without finishing an ACP turn' },
    { error: 'the agent failed: it ended without finishing an ACP turn' },
    { status: 'succeeded', outputs: { chose: 'o-allow_once' } },
  ]);
  expect(box.read('heard')).toContain('o-reject_once');
});
