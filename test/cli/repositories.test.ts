import { expect } from 'vitest';
import { overStdio } from '../mcp/client.ts';
import { eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const OWN = '.reprise/workflows';
const notes = (word) => `steps: [{run: 'echo "${word} $DAG_NAME $(basename "$PWD")" >> "$HOME/log"'}]\n`;
const calls = (name) => `steps: [{action: dag.run, with: {dag: "${name}"}}]\n`;
const DO = `workspace: true
params: [{name: task, required: true}]
steps: [{id: review, action: human.task, with: {prompt: Land it?}}]
`;

test("a repository's workflows come first inside it, and never take the place of what the home's call", async ({
  box,
}) => {
  const files = {
    [`${OWN}/lint.yaml`]: notes('own'),
    [`${OWN}/all.yaml`]: `working_dir: src\n${calls('lint')}`,
    [`${OWN}/edited.yaml`]: `type: chain
params: [{name: child, default: lint}]
steps:
  - run: "echo 'steps: [{run: exit 1}]' | tee ${OWN}/lint.yaml > ${OWN}/new.yaml"
  - {action: dag.run, with: {dag: "\${params.child}"}}
`,
    'src/a.txt': '',
  };
  const shop = box.repository(files, 'my shop');
  const cwd = `${shop}/src`;
  box.workflow(notes('home'), 'lint');
  box.workflow(`${calls('lint')}handler_on: {success: {run: 'cd "${shop}" && again start -q lint'}}\n`, 'nightly');
  box.program('again', `exec node ${process.env.REPRISE_UNDER_TEST} "$@"`);
  box.sh("git -C 'my shop' worktree add -q ../linked");

  await box.succeeds(['start', 'all'], { cwd });
  await box.succeeds(['start', 'nightly'], { cwd });
  await box.succeeds(['start', 'lint', '-r', 'linked'], { cwd: box.path('linked/src') });
  expect(box.lines('user/log')).toEqual(['own lint my shop', 'home lint work', 'home lint work', 'own lint linked']);

  const { stdout } = await box.succeeds(['ls', '--history', 'LINT'], { cwd });
  expect(stdout.split('\n').map((line) => line.split(/ {2,}/))).toEqual([
    ['NAME', 'HISTORY', 'REPOSITORY'],
    ['lint@home', 'Succeeded', '-'],
    [expect.stringMatching(/^lint@my-shop-[0-9a-f]{6}$/), 'Succeeded', shop],
    [''],
  ]);
  expect((await box.succeeds(['ls'])).stdout).toBe('NAME\nlint\nnightly\n');

  await box.succeeds(['start', 'edited'], { cwd });
  box.remove(`my shop/${OWN}/new.yaml`);
  expect((await box.fails(['start', 'edited', '--', 'child=new'], { cwd })).stderr).toContain('when it started');
});

test('what is said in a clone uses short names, and says what is not served, listed or contained', async ({ box }) => {
  const tick = `schedule: "0 1 * * *"\nsteps: [{run: exit 3}]\n`;
  const cwd = box.repository({ [`${OWN}/tick.yaml`]: tick, [`${OWN}/do.yaml`]: `sandbox: false\n${DO}` }, 'shop');
  expect((await box.fails(['start', 'tock'], { cwd })).stderr).toContain(`no such file, nor in ${cwd}/${OWN}`);
  expect((await box.fails(['start', 'tick', '-r', 'r'], { cwd })).stderr).toContain('the dag-run tick (');
  expect((await box.succeeds(['do', 'It'], { cwd })).stdout).toMatch(/^Sandbox +off$/m);

  box.sh('git -C shop worktree add -q ../linked');
  box.write('home/config.yaml', 'repositories: [../shop]\n');
  expect((await box.succeeds(['ls', '--next', 'tick'], { cwd })).stdout).toMatch(/^tick +\d{4}-/m);
  const linked = { cwd: box.path('linked') };
  expect(await box.succeeds(['ls', '--next', 'tick'], linked)).toMatchObject({
    stdout: expect.stringMatching(/^tick +- /m),
    stderr: expect.stringContaining(`served from another checkout, ${cwd}`),
  });

  box.write('private/hosts.yml', 'token: x\n');
  box.sh(`rm -r linked/${OWN}; ln -s ../../private linked/${OWN}`);
  expect(await box.succeeds(['ls'], linked)).toMatchObject({
    stdout: 'No DAGs found\n',
    stderr: expect.stringContaining('links outside its repository'),
  });
});

test("two repositories' do are different workflows, in every interface", async ({ box }) => {
  const [shop, till] = ['shop', 'till'].map((dir) => box.repository({ [`${OWN}/do.yaml`]: DO }, dir));
  for (const cwd of [shop, till]) await box.succeeds(['do', 'Same', '-r', 'r', '--no-sandbox'], { cwd });
  await box.succeeds(['do', 'Other', '-r', 'other', '--no-sandbox'], { cwd: till });

  const inbox = JSON.parse((await box.succeeds(['inbox', '--json'])).stdout);
  expect(inbox.map(({ name, id, repository }) => [name.replace(/-\w+$/, ''), id, repository])).toEqual([
    ['do@shop', 'r', shop],
    ['do@till', 'r', till],
    ['do', 'other', till],
  ]);
  const { stderr } = await box.fails(['stop', 'do:r']);
  expect(stderr).toContain(`${inbox[0].name}:r  (${shop})\n  ${inbox[1].name}:r  (${till})`);
  await box.succeeds(['human-task', 'complete', '--step', 'review', 'do:other'], { cwd: shop });

  const workspace = (await box.succeeds(['open', 'do@till:r'])).stdout.trim();
  expect(JSON.parse((await box.succeeds(['status', '--json', 'do:r'], { cwd: workspace })).stdout)).toMatchObject({
    name: 'do',
    repository: till,
  });
  await box.succeeds(['stop', 'do'], { cwd: shop });

  const mcp = await overStdio(box);
  expect(await mcp.read({ target: 'run', name: 'do@till', dagRunId: 'r' })).toMatchObject({ statusLabel: 'waiting' });
  const { api } = await serving(box);
  const { review, failed } = await api.get('/cockpit');
  expect([review.map(({ run }) => run.repository), failed.runs.map((run) => run.repository)]).toEqual([[till], [shop]]);
  expect((await api.send('GET', '/dag-runs/do/r')).status).toBe(409);
  await api.until('succeeded', '/dag-runs/do/other');
});

test('a server offers the repository that it starts in, and serves schedules and webhooks of added ones only', async ({
  box,
}) => {
  // A scheduler records at once that it has skipped the past slot.
  const past = `${new Date(Date.now() - 3_600_000).toISOString().slice(0, 16)}:00Z`;
  const scheduled = (word) => `schedule: {start: [{at: "${past}"}, {at: "2099-01-01T00:00:00Z"}]}\n${notes(word)}`;
  const [added, clone] = ['added', 'clone'].map((dir) => box.repository({ [`${OWN}/tick.yaml`]: scheduled(dir) }, dir));
  box.write('home/config.yaml', 'repositories: [../added]\n');
  const { api } = await serving(box, undefined, { command: 'start-all', cwd: clone });

  const { dags } = await api.get('/dags');
  expect(dags.map(({ repository }) => repository)).toEqual([added, clone]);
  expect(dags[1].scheduleProblem).toContain('its repository has not been added');
  expect((await api.send('POST', '/dags/tick/start')).status).toBe(409);
  expect((await api.send('POST', '/dags/tick@clone/webhook')).status).toBe(403);
  const { token } = await api.post('/dags/tick@added/webhook');
  const hook = await api.send('POST', `/webhooks/${dags[0].fileName}`, {}, { Authorization: `Bearer ${token}` });
  await api.until('succeeded', `/dag-runs/tick/${hook.body.dagRunId}`);
  await eventually(
    'a slot of the added repository',
    async () => (await api.get('/dags/tick@added/slots')).slots.length,
  );
  expect((await api.get('/dags/tick@clone/slots')).slots).toEqual([]);

  await api.post('/dags/tick@added/suspend', { suspend: true });
  await api.post('/dags/tick@added/rename', { newFileName: 'tock' });
  const renamed = (await api.get('/dags')).dags.map(({ fileName, suspended }) => [fileName.split('-')[0], suspended]);
  expect(renamed).toEqual([
    ['tick@clone', false],
    ['tock@added', true],
  ]);
  await api.post('/dags/tick/start', { dagRunId: 'r' });
  await api.until('succeeded', '/dag-runs/tick/r');
  expect(box.lines('user/log').filter((line) => line.includes('clone'))).toEqual(['clone tick clone']);
});
