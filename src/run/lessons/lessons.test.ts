import { expect, test } from 'vitest';
import { chooseLessons, lessonItem, MAX_PROMPT_LESSON_BYTES } from './choose-lessons.ts';
import { formatLesson, normalLesson, parseLesson } from './lesson-file.ts';
import { emptyLessonLog, lessonsHad, newsIn } from './lessons.ts';

test.each([
  { text: 'Say café.' },
  { text: 'One\n\n---\nTwo', paths: ['pages/[id].tsx', 'say "a": #b', 'src/**'] },
  { text: '---\npaths: [x]\n---\nNot a scope' },
])('a lesson is read back as it was written: $text', (lesson) => {
  expect(parseLesson(formatLesson(normalLesson(lesson)))).toEqual(lesson);
});

test.each([
  '---\npaths: [src]\n---\nUse\ntabs',
  '\uFEFF---\r\npaths: src/\r\n---\r\n\r\nUse\r\ntabs\r\n',
  '\n--- \n# why\npaths:\n- ./src\n---\t\nUse\ntabs\n\n',
])('a file is read however it was saved: %j', (content) => {
  expect(parseLesson(content)).toEqual({ text: 'Use\ntabs', paths: ['src'] });
});

test.each([
  [' \n', 'no text'],
  ['---\npaths: [src]\nUse tabs', 'no closing'],
  ['---\npath: src\n---\nUse tabs', 'the key "path"'],
  ['---\npaths: *.ts\n---\nUse tabs', 'not valid YAML'],
  ['---\npaths: [{a: b}]\n---\nUse tabs', 'list of strings'],
  ['---\npaths: [../x]\n---\nUse tabs', "repository's root"],
  ['U\0s\0e\0', 'UTF-8'],
])('a file that cannot be meant says why: %j', (content, reason) => {
  expect(() => parseLesson(content)).toThrow(reason);
});

const lesson = (file, bytes, paths) => ({ file, text: 'é'.repeat(bytes / 2), paths });
const files = (lessons) => lessons.map(({ file }) => file);

test("a full prompt keeps the run's own lessons, then those about its files, then the general ones", () => {
  const { given, leftOut } = chooseLessons({
    remembered: [lesson('own', 4000)],
    ofBase: [
      ...[lesson('elsewhere', 4000, ['web']), lesson('short', 100, ['web'])],
      ...['a', 'b', 'c', 'own'].map((file) => lesson(file, 4000)),
      lesson('here', 4000, ['docs', 'src']),
    ],
    concerns: (path) => path === 'src',
  });
  expect(files(given)).toEqual(['own', 'here', 'a', 'b', 'short']);
  expect(files(leftOut)).toEqual(['c', 'elsewhere']);
  expect(Buffer.byteLength(given.map(lessonItem).join('\n'))).toBeLessThanOrEqual(MAX_PROMPT_LESSON_BYTES);
});

test('a round shows the lessons had before it, and the journal is told each once', () => {
  const log = emptyLessonLog('base');
  const [a, b] = [lesson('a', 2), lesson('b', 2)];
  const first = { given: [a], leftOut: [{ file: 'b', reason: 'full' }] };
  log.choices.push({ ...first, operations: 2 });
  expect(newsIn(first, log)).toBeUndefined();
  expect(newsIn({ given: [a, b], leftOut: [] }, log)).toEqual({ given: [b], leftOut: [] });
  log.choices.push({ given: [b], leftOut: [], operations: 5 });
  expect([3, 6].map((operation) => lessonsHad(log, { operation }))).toEqual([first, { given: [a, b], leftOut: [] }]);
});
