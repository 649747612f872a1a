import { expect, test } from 'vitest';
import { normaliseArtifactPath } from './artifact-path.ts';

test.each([
  [' ./a//b\\c.md ', 'a/b/c.md'],
  ['~draft/..a', '~draft/..a'],
])('%j is %j', (path, normal) => {
  expect(normaliseArtifactPath(path)).toBe(normal);
});

test.each([
  [' ', 'path must not be empty'],
  ...['/a', '\\a', '~', '~/a', 'C:\\a'].map((path) => [path, 'artifact path must be relative']),
  ...['..', 'a/../b', 'a\\..'].map((path) => [path, 'must not contain parent directory segments']),
  ['./', 'must name a file'],
  ['a\0', 'NUL'],
])('refuses %j', (path, message) => {
  expect(() => normaliseArtifactPath(path)).toThrow(message);
});
