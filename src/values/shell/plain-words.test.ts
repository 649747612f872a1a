import { expect, test } from 'vitest';
import { plainWords } from './plain-words.ts';

const variables = { A: 'x y; *', EMPTY: '' };

test.each([
  ['plan -out "a b" \'c $A\'', ['plan', '-out', 'a b', 'c $A']],
  ['echo $A pre${A}post "$EMPTY" \\$A', ['echo', 'x y; *', 'prex y; *post', '', '$A']],
  ['curl http://x?a=1&b=2', ['curl', 'http://x?a=1&b=2']],
  ['pip install a>=1', ['pip', 'install', 'a>=1']],
  ['find . -name "*.c" -exec rm {} \\;', ['find', '.', '-name', '*.c', '-exec', 'rm', '{}', ';']],
  ['sh -c "for i in 1 2; do echo $i $(date); done"', ['sh', '-c', 'for i in 1 2; do echo $i $(date); done']],
])('%s needs no shell', (text, words) => {
  expect(plainWords(text, variables)).toEqual(words);
});

test.each([
  ...['a && b', 'a&&b', 'a | b', 'a; b', 'a "b"; c', 'a >out', 'a 2>&1', 'a &', 'a # b', 'rm *.tmp', 'ls ~/x'],
  ...['echo $HOME', 'echo "$HOME"', 'echo ${A:-b}', 'echo $(date)', 'echo `date`', 'B=1 a', 'exit 3', 'echo "a'],
])('%s needs a shell', (text) => {
  expect(plainWords(text, variables)).toBeUndefined();
});
