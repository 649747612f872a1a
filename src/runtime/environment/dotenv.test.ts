import { expect, it } from 'vitest';
import { scratch } from '../../settings/scratch.fixture.ts';
import { readDotenv, whyUnreadable } from './dotenv.ts';

function read(content) {
  const { variables, warnings } = readDotenv(['.env'], [scratch({ '.env': content })]);
  return { values: Object.fromEntries(variables), warnings };
}

it.each([
  ['# note\n\nexport A=1\n  B = two words # note\nC=\nD: 4', { A: '1', B: 'two words', C: '', D: '4' }],
  [
    "A=a#b\nB=100%25\nC=`id`\nD=it's\nE=C:\\new\nF=#fff",
    { A: 'a#b', B: '100%25', C: '`id`', D: "it's", E: 'C:\\new', F: '#fff' },
  ],
  ['A="x # y" # note\nB=\'x "y"\'\nC=""\nD= # note', { A: 'x # y', B: 'x "y"', C: '', D: '' }],
  ['A="a\\nb \\"c\\" C:\\\\new\\\\"\nB=\'a\\nb\\\'', { A: 'a\nb "c" C:\\new\\', B: 'a\\nb\\' }],
  ['A="one\nB=2\n"\nC=\'x\n\n# y\'', { A: 'one\nB=2\n', C: 'x\n\n# y' }],
  ['A=1\nB=$A/x\nC="${B}y"\nD=\'$A\'\nA=${A}2', { A: '12', B: '1/x', C: '1/xy', D: '$A' }],
  ['A=\\$X\nB="\\$X"\nC=pa$sword$\nD=$(date)\nE=$A', { A: '$X', B: '$X', C: 'pa$sword$', D: '$(date)', E: '$X' }],
  ['constructor=café\ntoString=2', { constructor: 'café', toString: '2' }],
])('reads %j, also with a BOM and CRLF', (content, values) => {
  expect(read(content)).toEqual({ values, warnings: [] });
  expect(read(`\uFEFF${content.replaceAll('\n', '\r\n')}\r\n`)).toEqual({ values, warnings: [] });
});

it.each([
  [
    'lines that double each other',
    `A=hunter2\n${'A=$A$A\n'.repeat(40)}`,
    '.env:22: A exceeds the "env expansion" limit',
  ],
  ['Latin-1', Buffer.from('A=hunter2é', 'latin1'), '.env: it is not UTF-8'],
  ['UTF-16', Buffer.from('\uFEFFA=hunter2', 'utf16le'), '.env: it is not UTF-8'],
  ['UTF-16 with no BOM', Buffer.from('A=hunter2', 'utf16le'), '.env: it holds NUL bytes'],
])('refuses %s without showing a value', (_, content, fragment) => {
  const problem = whyUnreadable(readDotenv(['.env'], [scratch({ '.env': content })]).files);
  expect(problem).toContain(fragment);
  expect(problem).not.toMatch(/hunter/i);
});

it.each([
  ['A="1\n"\nhunter2\nB=2', '.env:3: skipped: expected NAME=value', { A: '1\n', B: '2' }],
  ['A B=hunter2', '.env:1: skipped: expected NAME=value', {}],
  ['A="hunter2\nB=2\nC="3"', '.env:1: skipped: the value has an unmatched quote', { B: '2', C: '3' }],
  ['A="hunter"2', '.env:1: skipped: the value has an unmatched quote', {}],
  ['\nA=x$HUNTER2', '.env:2: A uses a variable that no earlier line sets', { A: 'x' }],
])('warns of %j without showing a value', (content, fragment, values) => {
  const result = read(content);
  expect(result).toEqual({ values, warnings: [expect.stringContaining(fragment)] });
  expect(result.warnings[0]).not.toMatch(/hunter/i);
});

it('takes each file from the first directory that has it, once, and lets later files win', () => {
  const work = scratch({ '.env/pyvenv.cfg': '', 'more.env': 'B=work' });
  const beside = scratch({ '.env': 'A=1\nB=1', 'more.env': 'B=beside\nC=beside' });
  const { variables, warnings } = readDotenv(['.env', 'gone.env', 'more.env', `${beside}/.env`], [work, beside]);
  expect([Object.fromEntries(variables), warnings]).toEqual([{ A: '1', B: 'work' }, []]);
});
