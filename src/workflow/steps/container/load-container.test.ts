import { expect, test } from 'vitest';
import { inspect, messagesOf, refuses, stepOf, withRoot, withStep, workflowOf } from '../../load.fixture.ts';
import { portFlag } from './formats.ts';

refuses(withRoot, [
  ['container: {image: a, exec: b}', 'mutually exclusive'],
  ['container: {user: a}', "either 'exec' or 'image' must be specified"],
  ['container: {exec: a, ports: ["80"]}', "'ports' cannot be used with 'exec'"],
  ['container: {image: a, volumes: ["a:/b:rx"]}', 'invalid volume format'],
  ['container: {image: a, ports: ["70000:80"]}', 'invalid port format'],
  ['container: {image: a, startup: command}', 'requires non-empty command array'],
  ['container: {image: a, log_pattern: "("}', 'not a valid regular expression'],
  ['container: {image: a, healthcheck: {test: [curl]}}', 'test must start with'],
  ['resources: {limits: {cpu: "0.0001"}}', 'invalid cpu limit'],
  ['resources: {limits: {memory: lots}}', 'invalid memory limit'],
]);

refuses(withStep, [
  ['action: log.write, with: {message: a}, container: b', 'does not support container field'],
  ['container: running', 'step command is required'],
  ['action: docker.run, with: {command: a}', 'docker step configuration is required'],
  ['action: docker.run, with: {image: a, exec: {User: b}}', 'with.exec needs with.container_name'],
  ['action: docker.run, with: {image: a, host: {MaskedPaths: [/b]}}', 'does not support the field MaskedPaths'],
]);

test("only commands and agents use the root's container, which merges over the base config's", () => {
  const { steps, containers } = workflowOf(
    `container: {image: b, volumes: ["y:/y"], shell: [bash, -lc]}
resources: {limits: {cpu: 750m}}
steps:
  - {run: a}
  - {action: harness.run, with: {provider: claude, prompt: a}}
  - {action: docker.run, with: {command: a}}
  - {action: noop}
  - {run: a, container: cache}`,
    { base: 'container: {image: a, user: me, volumes: ["x:/x"]}\nresources: {limits: {memory: 1.5GiB}}' },
  );
  expect(steps.map(({ container }) => container?.exec ?? container)).toEqual([
    'root',
    'root',
    'root',
    undefined,
    'cache',
  ]);
  expect(containers).toMatchObject({
    root: { image: 'b', user: 'me', volumes: ['x:/x', 'y:/y'], shell: ['bash', '-l'] },
    limits: { cpus: 0.75, memoryBytes: 1.5 * 2 ** 30 },
  });
  expect(workflowOf(withRoot('description: none')).containers).toBeUndefined();
});

test('docker.run reads API fields in any case, in its old spelling too', () => {
  const { body, container } = stepOf(
    `type: docker, command: a, with: {image: b, container: {workingdir: /w}, host: {binds: ["x:/x"], CapDrop: [ALL],
      PortBindings: {80/tcp: [{HostPort: 8080}]}, mounts: [{type: tmpfs, target: /t}]}}`,
  );
  expect(body).toMatchObject({ kind: 'run', texts: ['a'] });
  expect(container).toMatchObject({
    workingDir: '/w',
    volumes: ['x:/x'],
    isKept: false,
    createFlags: ['--cap-drop=ALL', '--publish=127.0.0.1:8080:80/tcp', '--mount=type=tmpfs,target=/t'],
  });
});

test('a port is published on this machine alone, unless it has an address', () => {
  expect(['80', '8080:80', '0.0.0.0:53:53/udp'].map(portFlag)).toEqual([
    '--expose=80',
    '--publish=127.0.0.1:8080:80',
    '--publish=0.0.0.0:53:53/udp',
  ]);
});

test('resources warn of a step that they do not limit', () => {
  const limits = 'resources: {limits: {cpu: 1}}';
  expect(messagesOf(inspect(withRoot(limits)).warnings)).toContain('resources are not enforced');
  expect(inspect(withRoot(`${limits}\ncontainer: {image: a}`)).warnings).toEqual([]);
});
