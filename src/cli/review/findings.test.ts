import { expect, test } from 'vitest';
import { withFindings } from './findings.ts';

test('a finding goes under its line of the new file, whatever the lines look like', () => {
  const lines = [
    'diff --git a/a b b/a b',
    '--- a/a b\t',
    '+++ b/a b\t',
    '@@ -7,2 +9,3 @@ +1',
    ' same',
    '-old',
    '+++ b/c',
    '+new',
  ];
  const patch = lines.join('\n');
  const findings = [
    { critic: 'codex', file: 'a b', line: 11, message: 'Two\nlines\x1b[2J' },
    { critic: 'codex', file: 'c', line: 11, message: 'Elsewhere' },
  ];
  expect(withFindings(patch, patch, findings, (_, text) => text)).toBe(`${patch}\n^ codex: Two lines`);
});
