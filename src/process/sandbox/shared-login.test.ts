import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { shareLogin } from './shared-login.ts';

const FIRST = '{"token":"first"}';

/** The user's login after a command has done this to its copy. */
function after(change) {
  const dir = mkdtempSync(join(tmpdir(), 'reprise-login-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const [original, copy] = [join(dir, 'original'), join(dir, 'copy')];
  writeFileSync(original, FIRST);
  const stop = shareLogin(original, copy);
  rmSync(copy);
  change(copy);
  stop();
  return readFileSync(original, 'utf8');
}

test('a renewal is kept', () => {
  expect(after((copy) => writeFileSync(copy, '{"token":"second"}'))).toBe('{"token":"second"}');
});

test.for(['', '{"token":"sec', '{}', '{"token":"!make it"}', '{"token":"a","https://a.test":{}}'])(
  '%j is not',
  (text) => {
    expect(after((copy) => writeFileSync(copy, text))).toBe(FIRST);
  },
);

test('a link to another file is not followed', () => {
  const link = (copy) => {
    writeFileSync(`${copy}.other`, '{"token":"of another tool"}');
    symlinkSync(`${copy}.other`, copy);
  };
  expect(after(link)).toBe(FIRST);
});
