import { expect, onTestFinished, test, vi } from 'vitest';
import { catalog } from '../../actions/catalog.ts';
import { Definition, loadOrThrow } from './definition.ts';

const loop = '[{id: a, run: x, depends: b}, {id: b, run: "echo ${steps.a.outputs.v}"}]';
const doubling = Array.from({ length: 40 }, (_, index) => `"E${index + 1}=$E${index}$E${index}"`).join(', ');

const path = '/flows/flow.yaml';
const source = (text) => ({ path, text, readFile: () => undefined });
const stored = (text) => new Definition({ entry: path, files: { [path]: text }, children: {} });

test.each([
  ['closes a cycle', `steps: [{id: s, foreach: {items: [1], steps: ${loop}}}]`],
  ['env expansion', `steps: [{id: s, run: x, env: [E0=x, ${doubling}]}]`],
  ['no-break spaces', 'steps: [{id: s, run: \u00a0x}]'],
  ['must be >= 0', 'steps: [{id: s, run: x, timeout_sec: -1}]'],
  ['invalid JSON Schema', 'steps: [{id: s, run: x, output_schema: {type: object, required: 1}}]'],
  ['"documents" limit', `steps: [{id: s, run: x}]\n${'---\n'.repeat(1001)}`],
])('a stored definition opens, although a new file is refused with "%s"', (refusal, text) => {
  expect(() => loadOrThrow(source(text))).toThrow(refusal);
  expect(stored(text).locate().workflow.steps).toMatchObject([
    { id: 's', body: { kind: expect.not.stringMatching('action') } },
  ]);
});

test('a rule that an action gains leaves a stored definition as it was', () => {
  const text = 'steps: [{id: s, action: log.write, with: {message: hi}}]';
  const accepted = loadOrThrow(source(text)).entry;
  const load = vi.spyOn(catalog.get('log.write'), 'load').mockImplementation((inputs, { location }) => {
    location.at('message').error('is too short');
    return inputs;
  });
  onTestFinished(() => load.mockRestore());
  expect(() => loadOrThrow(source(text))).toThrow('is too short');
  expect(stored(text).locate().workflow).toEqual(accepted);
});

test.each([
  ['unknown action', 'steps: [{id: s, action: no.such}]'],
  ['has invalid keys', 'stepz: [{id: s, run: x}]'],
  ['invalid YAML', 'steps: ['],
])('a stored definition that cannot be read fails with "%s", and does not run as something else', (problem, text) => {
  expect(() => stored(text).locate()).toThrow(problem);
});

test('a new name for a stored definition is checked', () => {
  const definition = stored('steps: [{id: s, run: x}]');
  expect(definition.renamed('other').locate().workflow.name).toBe('other');
  expect(() => definition.renamed('../other')).toThrow('"../other"');
});
