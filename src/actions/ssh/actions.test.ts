import { expect, test } from 'vitest';
import { edgesOf, messagesOf, problemsOf, withRoot, withStep, workflowOf } from '../../workflow/load.fixture.ts';
import { sftpCommand } from './sftp.ts';

const ROOT = 'ssh: {host: box}\n';

test.each([
  ['run: a, working_dir: /srv', { action: 'ssh.run', inputs: { command: ['a'], working_dir: '/srv' } }],
  ['command: a', { action: 'ssh.run' }],
  ['run: a, with: {shell: bash -x}', { inputs: { shell: ['bash', '-x'] } }],
  ['type: ssh, command: [a, b]', { action: 'ssh.run', inputs: { command: ['a', 'b'] } }],
  ['type: sftp, config: {source: a, destination: b}', { action: 'sftp.upload' }],
  ['type: sftp, config: {source: a, destination: b, direction: download}', { action: 'sftp.download' }],
  ['type: command, command: a', { kind: 'run' }],
  ['run: a, container: {image: b}', { kind: 'run' }],
  ['action: exec, with: {command: a}', { kind: 'exec' }],
])('under a root ssh, {%s} is %j', (step, body) => {
  expect(workflowOf(ROOT + withStep(step)).steps[0].body).toMatchObject(body);
});

test.each([
  ['container: {image: b}', 'run: a', 'both ssh and container'],
  ['workspace: true', 'run: a', 'both ssh and workspace'],
  ['', 'run: a, sandbox: true', 'sandbox cannot be used with ssh'],
  ['', 'run: a, stdin: b', 'stdin cannot be used with ssh'],
])('under a root ssh and %j, {%s} is refused', (root, step, message) => {
  expect(problemsOf(`${root}\n${withStep(step)}`, { base: ROOT })).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});

test.each(['container: {image: b}', 'workspace: true'])('beside %j, steps that say where they run load', (root) => {
  const steps = 'steps: [{action: ssh.run, with: {command: a}}, {action: exec, with: {command: a}}]';
  expect(workflowOf(`${ROOT}${root}\n${steps}`).steps.map(({ body }) => body.kind)).toEqual(['action', 'exec']);
});

test('a reference in a remote command adds an edge', () => {
  const steps = `steps:
  - {id: a, run: x, outputs: [{name: o}]}
  - {id: b, action: ssh.run, with: {command: "echo \${steps.a.outputs.o}"}}`;
  expect(edgesOf(ROOT + steps).b).toEqual(['a']);
});

test.each([
  [withStep('action: ssh.run, with: {command: a}'), 'ssh configuration is not found'],
  [withStep('action: ssh.run, with: {host: a, command: " "}'), 'with.command is required'],
  [
    withStep('action: sftp.upload, with: {host: a, source: a, destination: b, direction: download}'),
    'direction must be',
  ],
  [withRoot('ssh: {host: -oProxyCommand=x}'), 'ssh.host must be a host name'],
  [withRoot('ssh: {host: "box:22"}'), 'with no user or port'],
  [withRoot('ssh: {host: a, user: "b\\nProxyCommand x"}'), 'ssh.user must be the name of an account'],
  [withRoot('ssh: {host: a, bastion: {host: b, user: -l}}'), 'ssh.bastion has a user that must be'],
  [withRoot('ssh: {host: a, strict_hostkey: false}'), 'unsupported field "strict_hostkey"'],
  [withRoot('ssh: {host: a, password: {secret: team/box}}'), 'declare it under secrets'],
  [withRoot('ssh: {host: a, timeout: soon}'), 'must be a duration'],
])('%j is refused', (text, message) => {
  expect(messagesOf(problemsOf(text))).toContain(message);
});

test('a path cannot add a line to a batch', () => {
  expect(() => sftpCommand('get', 'a\n!b')).toThrow('line break');
  expect(() => sftpCommand('get', 'é'.repeat(1024))).toThrow('too long');
});
