import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { startCollector } from '../support/collector.ts';
import { IMAGE, test } from '../support/podman.ts';
import { eventually } from '../support/sandbox.ts';

const SECRET = 'hunter2-very-secret';

async function succeeds(box, yaml, options) {
  box.workflow(yaml);
  return box.succeeds(['start', '--run-id', 'r', 'flow'], options);
}

test("a step's container takes values as data, and gives back outputs and artifacts", async ({ box, podman }) => {
  podman.run('import', '--quiet', '--change=ENTRYPOINT=["echo","entry"]', box.path('image.tar'), 'localhost/tool');
  box.program('podman', 'echo "$@" >> <root>/command-lines; exec /usr/bin/podman "$@"');
  box.write('input', 'from stdin');
  await succeeds(
    box,
    `
type: chain
working_dir: <root>
env: {UNNAMED: private, ODD: "a 'b'; $(c)\\nsecond line"}
secrets: [{name: TOKEN, provider: env, key: HOST_TOKEN}]
resources: {limits: {memory: 64Mi, cpu: 500m}}
steps:
  - id: make
    container: {image: ${IMAGE}, user: "1234", env: {HOME: /inside}}
    outputs: [{name: who}]
    stdout: make.out
    run: |
      echo "who=$(id -u) $HOME" >> "$DAGU_OUTPUT_FILE"
      printf '%s\\n' "$ODD" "\${#TOKEN}"
      env | grep -c -e private -e REPRISE_HOME || true
      env | grep -q -i ^traceparent=00- || exit 1
      cat /sys/fs/cgroup/memory.max 2>/dev/null || cat /sys/fs/cgroup/memory/memory.limit_in_bytes
  - {container: {image: localhost/tool}, run: 'plan "\${steps.make.outputs.who}" http://x?a&b', stdout: tool.out}
  - {container: {image: ${IMAGE}}, run: cat, stdin: input, stdout: cat.out}
  - container: {image: ${IMAGE}, volumes: ["./made:/work"], working_dir: /work}
    run: [touch /tmp/first, "ls /tmp/first > listed", 'echo report > "$DAG_RUN_ARTIFACTS_DIR/report"', test -n $TOKEN]
  - {run: 'cp "$DAG_RUN_ARTIFACTS_DIR/report" report'}
  - {name: fails, container: {image: ${IMAGE}}, run: exit 3, continue_on: {exit_code: [3], mark_success: true}}
  - action: docker.run
    with:
      image: ${IMAGE}
      container_name: kept
      auto_remove: false
      container: {env: [A=1], Hostname: boxed, Cmd: [sh, -c, 'echo $A $(hostname); touch /x']}
      host: {ReadonlyRootfs: true}
    stdout: docker.out
    continue_on: {output: [boxed], mark_success: true}
`,
    { env: { HOST_TOKEN: SECRET, ...(await startCollector()).env } },
  );
  expect(box.lines('make.out')).toEqual(["a 'b'; $(c)", 'second line', `${SECRET.length}`, '0', `${64 * 2 ** 20}`]);
  expect(box.read('tool.out')).toBe('entry plan 1234 /inside http://x?a&b\n');
  expect(['cat.out', 'made/listed', 'report', 'docker.out'].map((name) => box.read(name).trim())).toEqual([
    'from stdin',
    '/tmp/first',
    'report',
    '1 boxed',
  ]);
  expect(podman.run('inspect', '--format={{.State.ExitCode}}', 'kept')).toBe('1');
  expect(podman.containers()).toEqual([expect.stringMatching(/^kept exited/i)]);
  expect(box.read('command-lines')).toContain('--memory=67108864');
  expect(box.read('command-lines')).not.toContain(SECRET);
  expect(box.storedWith(SECRET)).toEqual([]);
});

test('the root container is ready first, holds commands and an agent, and is gone while the run waits', async ({
  box,
  podman,
}) => {
  box.write('work/agent', '#!/bin/sh\necho "$(cat) $KEY $(cat /tmp/state)" >> /work/agent.out\nsleep 987 &\n', 0o755);
  box.workflow(`
type: chain
working_dir: <root>/work
env: {KEY: passed}
harnesses: {mine: {binary: /work/agent, prompt_mode: stdin}}
container:
  image: ${IMAGE}
  volumes: [".:/work"]
  startup: command
  command: [sh, -c, "sleep 0.5; touch /tmp/up; sleep 0.5; touch /work/ready; echo serving; exec sleep 600"]
  healthcheck: {test: [CMD, test, -e, /tmp/up]}
  wait_for: healthy
  log_pattern: ^serv
steps:
  - {action: file.stat, with: {path: ready}}
  - {run: echo shared > /tmp/state}
  - {action: harness.run, with: {provider: mine, prompt: fix it}, checks: [grep shared /tmp/state]}
  - {run: ps > /work/processes}
  - {id: ask, action: human.task, with: {prompt: Go on?}}
  - {run: ls /tmp > /work/after}
`);
  await box.run(['start', '--run-id', 'r', 'flow']);
  expect((await box.status()).status).toBe('waiting');
  expect(box.read('work/agent.out')).toMatch(/^fix it.* passed shared\n$/s);
  expect(box.read('work/processes')).toContain('sleep 600');
  expect(box.read('work/processes')).not.toContain('sleep 987');
  expect(podman.containers()).toEqual([]);
  await box.succeeds(box.decision('complete', 'ask'));
  await box.reaches('succeeded');
  expect(box.lines('work/after')).toEqual(['up']);
  expect(podman.containers()).toEqual([]);
});

test("a stop or a timeout ends what runs inside, and leaves somebody else's container alone", async ({
  box,
  podman,
}) => {
  podman.run('run', '--detach', '--name=theirs', `--volume=${box.root}:/box`, IMAGE, 'sleep', '600');
  const trapping = (name) => `"trap 'echo bye ${name}; exit' TERM; touch /box/${name}; sleep 987 & wait"`;
  box.workflow(`
working_dir: <root>
max_clean_up_time_sec: 20
steps:
  - {name: own, container: {image: ${IMAGE}, volumes: [".:/box"]}, run: ${trapping('own')}, stdout: own.out}
  - {name: entered, container: theirs, run: ${trapping('entered')}, stdout: entered.out}
  - {name: late, container: theirs, run: "trap '' TERM; touch /box/late; setsid sleep 986 & sleep 986", timeout_sec: 4}
  - {name: taken, container: {image: ${IMAGE}, name: theirs}, run: "true"}
`);
  const { ended } = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the steps to start', () => ['own', 'entered', 'late'].every((name) => box.exists(name)));
  await eventually('the timeout', () => !podman.run('exec', 'theirs', 'ps').includes('sleep 986'));
  expect(podman.run('exec', 'theirs', 'ps')).toContain('sleep 987');
  await box.succeeds(['stop', '--run-id', 'r', 'flow']);
  const { stdout, stderr } = await ended;
  expect(stdout + stderr).toContain('timed out after 4s');
  expect(stdout + stderr).toContain('a container named "theirs" already exists');
  expect([box.read('own.out'), box.read('entered.out')]).toEqual(['bye own\n', 'bye entered\n']);
  expect(podman.run('exec', 'theirs', 'ps')).not.toContain('sleep 987');
  expect(podman.containers()).toEqual([expect.stringMatching(/^theirs (up|running)/i)]);
});

const OUTLIVING = (name) =>
  `'echo once >> /box/${name}; until [ -e /box/go ]; do sleep 0.1; done; echo v=${name} >> $DAGU_OUTPUT_FILE'`;
const TWO_KINDS = `
working_dir: <root>
container: {image: ${IMAGE}, volumes: [".:/box"]}
steps:
  - {id: shared, run: ${OUTLIVING('shared')}, outputs: [{name: v}]}
  - {id: own, container: {image: ${IMAGE}, volumes: [".:/box"]}, run: ${OUTLIVING('own')}, outputs: [{name: v}]}
  - {depends: [shared, own], run: "echo \${steps.shared.outputs.v} \${steps.own.outputs.v}", stdout: both}
`;

async function killEngineMidway(box) {
  box.workflow(TWO_KINDS);
  const { child, ended } = box.spawn(['start', '--run-id', 'r', 'flow']);
  await eventually('the steps to start', () => box.exists('shared') && box.exists('own'));
  child.kill('SIGKILL');
  await ended;
}

test('a restarted engine adopts containers', async ({ box, podman }) => {
  await killEngineMidway(box);
  expect(podman.containers()).toHaveLength(2);
  const { ended } = box.spawn(['retry', '--run-id', 'r', 'flow']);
  box.write('go', '');
  expect((await ended).code).toBe(0);
  expect(['shared', 'own', 'both'].map((name) => box.read(name))).toEqual(['once\n', 'once\n', 'shared own\n']);
  expect(podman.containers()).toEqual([]);
});

test('no container is left after the keeper has died too', async ({ box, podman }) => {
  await killEngineMidway(box);
  const keepers = box.processes().filter(({ command }) => /keeper\.\w+ /.test(command));
  expect(keepers).toHaveLength(1);
  process.kill(keepers[0].pid, 'SIGKILL');
  const { stdout, stderr } = await box.fails(['retry', '--run-id', 'r', 'flow']);
  expect(stdout + stderr).toContain('interrupted');
  expect(podman.containers()).toEqual([]);
});

test('registry_auths logs in for a pull, and a failed start reaches the handlers', async ({ box, podman }) => {
  const host = await podman.serveImage(`ci:${SECRET}`);
  box.workflow(`
working_dir: <root>
secrets: [{name: PASSWORD, provider: env, key: HOST_PASSWORD}]
registry_auths: {"${host}": {username: ci, password: "\${PASSWORD}"}}
container: {image: "${host}/private:1"}
handler_on: {failure: {action: file.write, with: {path: reported, content: x}}}
steps: [{run: echo pulled, stdout: out}]
`);
  const { stdout, stderr } = await box.fails(['start', 'flow'], { env: { HOST_PASSWORD: 'wrong-password' } });
  expect(stdout + stderr).toContain(`failed to pull ${host}/private:1`);
  expect(box.exists('reported')).toBe(true);
  await box.succeeds(['start', 'flow'], { env: { HOST_PASSWORD: SECRET } });
  expect(box.read('out')).toBe('pulled\n');
  await box.settles();
  expect(readdirSync(box.env.TMPDIR)).toEqual([]);
  expect(box.storedWith(btoa(`ci:${SECRET}`))).toEqual([]);
});

test('a container works in the workspace, but cannot change its .git or mount a link out of it', async ({
  box,
  podman,
}) => {
  box.repository({ 'src/a.txt': 'old\n' });
  box.write(
    'tools/agent',
    `#!/bin/sh\necho new > a.txt; ln -s ${box.path('tools')} ../out; echo x > ../.git/planted || echo refused\n`,
    0o755,
  );
  const { stdout, stderr } = await box.start(`
type: chain
workspace: {repo: <root>/repo}
harnesses: {mine: {binary: /tools/agent}}
container: {image: ${IMAGE}}
steps:
  - action: harness.run
    with: {provider: mine, prompt: edit it}
    container: {image: ${IMAGE}, volumes: ["<root>/tools:/tools:ro"]}
    working_dir: src
    checks: [test -x /tools/agent && grep new a.txt]
    baseline: false
    stdout: <root>/agent.out
  - {run: cat a.txt, working_dir: src, stdout: <root>/root.out}
  - {container: {image: ${IMAGE}, volumes: ["./out:/out"]}, run: "true"}
`);
  expect(stdout + stderr).toMatch(/\/out leads out of \S+ through a link/);
  expect([box.read('agent.out'), box.read('root.out')]).toEqual(['refused\n', 'new\n']);
  expect(box.sh('git -C repo show reprise/flow/r:src/a.txt; cat repo/src/a.txt')).toBe('new\nold');
  expect(podman.containers()).toEqual([]);
});

test.for(['root', 'step'])(
  'an agent in a %s container may ask, and its critic is sandboxed',
  async (owner, { box, podman }) => {
    box.repository({ 'a.txt': 'old\n' });
    box.write('user/.ssh/id', 'made-up');
    const ask = `echo Which one? > "$(echo "$*" | sed -n 's/.*question to the file \\(.*\\) and stop.*/\\1/p')"`;
    box.write(
      'tools/agent',
      `#!/bin/sh\nif grep -q old /src/a.txt; then echo new > /src/a.txt; else ${ask}; fi\n`,
      0o755,
    );
    box.program(
      'critic',
      `test -e ~/.ssh/id && at=outside || at=inside
echo '{"accepted":false,"summary":"I ran '$at'","findings":[{"message":"Not yet."}]}'`,
    );
    const container = `container: {image: ${IMAGE}, volumes: ["<root>/tools:/tools:ro", ".:/src"]}`;
    const { code, stderr } = await box.start(`
working_dir: <root>/repo
harnesses: {mine: {binary: /tools/agent}, critic: {binary: critic}}
${owner === 'root' ? container : ''}
steps:
  - id: write
    action: harness.run
    with: {provider: mine, prompt: edit it}
    ${owner === 'step' ? container : ''}
    when_stuck: ask
    checks: [{critic: {provider: critic, prompt: judge}}]
`);
    expect(code, stderr).toBe(0);
    const shown = JSON.stringify(await box.reaches('waiting'));
    expect(shown).toContain('I ran inside');
    expect(shown).toContain('Which one?');
    expect(podman.containers()).toEqual([]);
  },
);

test('hooks and a second setup run in the sandbox over the work of an agent in a container', async ({
  box,
  podman,
}) => {
  box.repository({ 'a.txt': 'old\n' });
  box.write('user/.ssh/id', 'made-up');
  box.program('where', 'test -e ~/.ssh/id && at=outside || at=inside; echo "$1 $at" >> <root>/notes/where');
  box.write('repo/.git/hooks/pre-commit', '#!/bin/sh\nwhere hook\n', 0o755);
  box.write('notes/where', '');
  box.write('tools/agent', '#!/bin/sh\necho new > a.txt\n', 0o755);
  await succeeds(
    box,
    `
type: chain
workspace: {repo: <root>/repo, setup: where setup}
sandbox: {write: [<root>/notes]}
harnesses: {mine: {binary: /tools/agent}}
steps:
  - {action: harness.run, with: {provider: mine, prompt: edit it}, container: {image: ${IMAGE}, volumes: ["<root>/tools:/tools:ro"]}}
  - {id: review, action: human.task, with: {prompt: Land?}}
  - {action: git.land}
`,
  );
  expect(box.lines('notes/where')).toEqual(['setup outside', 'hook inside']);
  box.sh('rm -r home/reprise/data/runs/*/workspace');
  await box.succeeds(box.decision('complete', 'review'));
  await box.reaches('succeeded');
  expect(box.lines('notes/where').slice(2, 4)).toEqual(['setup outside', 'setup inside']);
  expect(podman.containers()).toEqual([]);
});

test('an interrupted `reprise test` leaves no container of a real step', async ({ box, podman }) => {
  box.write('shared/.keep', '');
  box.workflow(`max_clean_up_time_sec: 1
container: {image: ${IMAGE}, volumes: ["<root>/shared:/shared"]}
steps: [{id: hang, run: "touch /shared/hangs; sleep 600"}]`);
  box.workflow('cases: [{name: c, real: [hang], expect: {status: succeeded}}]', 'flow.test');
  const command = box.spawn(['test']);
  await eventually('the step to hang', () => box.exists('shared/hangs'));
  command.child.kill('SIGINT');
  expect((await command.ended).stdout).toContain('error: interrupted');
  expect(podman.containers()).toEqual([]);
});
