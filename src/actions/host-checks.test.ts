import { expect, test } from 'vitest';
import { processAttempt, runBody } from './command/launch.fixture.ts';
import { checkHost } from './host-checks.ts';

const action = (name: string, inputs: object) => ({ kind: 'action', action: name, inputs });

async function check(body) {
  const place = processAttempt({ params: { tool: 'absent' } });
  place.write('plain.sh', '', 0o644);
  place.write('bin/tool', '');
  const checks = await checkHost({ body }, place);
  expect(place.launches).toEqual([]);
  return checks;
}

test.each([
  [runBody('x', ['absent']), 'shell', 'shell "absent" is not on'],
  [runBody(['tool', 'absent -v', 'absent']), 'run', 'command "absent" is not on'],
  [runBody('./plain.sh'), 'run', '"./plain.sh" is not executable'],
  [runBody('#!/no/python\n'), 'run', '"/no/python" does not exist'],
  [runBody('#!\n'), 'run', 'no interpreter command'],
  [{ ...runBody('x\n'), interpreter: ['absent'] }, 'run', '"absent"'],
  [{ kind: 'exec', command: '${params.tool}', args: [] }, 'with.command', '"absent"'],
  [{ ...action('harness.run', { provider: 'deepseek' }), isCodingAgent: true }, 'with.provider', '"dsh"'],
  [action('file.read', { path: 'none' }), 'with.path', '"none" does not exist'],
  [action('file.copy', { source: 'none' }), 'with.source', '"none" does not exist'],
])('warns of %j', async (body, field, fragment) => {
  expect(await check(body)).toEqual([{ field, message: expect.stringContaining(fragment) }]);
});

test.each([
  runBody(['tool --help', 'cd x && absent', 'A=1 absent', 'if true; then :; fi', '$TOOL', 'f () { :; }; f']),
  runBody('absent', ['tool']),
  runBody('x', ['${steps.a.outputs.shell}']),
  action('file.read', { path: 'plain.sh' }),
  action('file.read', { path: '${steps.a.outputs.path}' }),
  action('file.stat', { path: 'none', missing_ok: true }),
])('says nothing of %j', async (body) => {
  expect(await check(body)).toEqual([]);
});
