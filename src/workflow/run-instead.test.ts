import { expect, test } from 'vitest';
import { problemsOf, withRoot } from './load.fixture.ts';

const action = (name) => `steps: [{action: "${name}"}]`;

test.each([
  [withRoot('redis: {host: a}'), 'redis-cli'],
  ['steps: [{type: redis, command: x}]', 'redis-cli'],
  [action('redis.get'), 'HOST GET KEY'],
  [action('redis.set'), 'HOST SET KEY VALUE'],
  [action('redis.ping'), 'HOST PING'],
  [action('redis.hgetall'), 'HOST hgetall ARGUMENTS'],
  [withRoot('s3: {bucket: a}'), 'aws s3'],
  ['steps: [{type: s3, command: x}]', 'aws s3'],
  [action('s3.upload'), 'cp FILE s3:'],
  [action('s3.download'), 'cp s3:'],
  [action('s3.list'), 'list-objects'],
  [action('s3.delete'), 's3 rm'],
  [withRoot('kubernetes: {namespace: a}'), 'kubectl run'],
  ['steps: [{type: k8s, command: x}]', 'kubectl run'],
  [action('k8s.run'), 'kubectl run'],
  [action('kubernetes.run'), 'kubectl run'],
  [withRoot('tools: [a/b@v1]'), 'mise exec'],
  ...['dbt', 'duckdb', 'ffmpeg', 'rclone'].map((name) => [action(`${name}@v1`), `run: ${name} `]),
  [action('github-cli@v1'), 'run: gh '],
  [action('node-script@v1'), 'run: node '],
  [action('python-script@v1'), 'run: python3 '],
  [action('org/repo@v2'), 'run: cd "$(mktemp -d)" && git clone'],
  [action('source:./x@main'), 'run: cd "$(mktemp -d)" && git clone'],
])('%j is refused with a step that loads', (text, part) => {
  const [{ message }] = problemsOf(text);
  const [, step] = message.split('is unsupported in Reprise; use a step such as: ');
  expect(step).toContain(part);
  expect(problemsOf(`steps:\n${step}\n`)).toEqual([]);
});

test('a feature that no program stands in for is refused with no step', () => {
  expect(problemsOf(withRoot('dates: [a]'))).toMatchObject([{ message: 'dates is unsupported in Reprise' }]);
});
