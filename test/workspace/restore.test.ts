import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { land, review, shop, write } from './shop.ts';

test('a failed restore never reports success, and a retry puts back the very files', async ({ box }) => {
  const agent = `LC_ALL=C ls -A | xargs >> <root>/seen; echo agent >> app.txt
[ "$feedback" != more ] || { echo junk > .gitignore; touch junk; }`;
  const { flow, start, round } = shop(box, agent);
  // Like a git that cannot replace a file, and only warns. It still writes a new directory's base.
  box.program(
    'git',
    `case "$*" in *'/workspace/checkout '*'read-tree --reset -u'*) [ ! -e <root>/stuck ] || exit 0 ;; esac
exec ${box.sh('command -v git')} "$@"`,
  );
  flow();
  await start();
  await box.succeeds(box.decision('push-back', 'review', '--input', 'feedback=more'));
  await round(2);
  await box.succeeds(box.decision('push-back', 'review', '--from-round', '1', '--input', 'feedback=more'));
  await round(3);

  box.write('stuck', '');
  await box.succeeds(box.decision('push-back', 'review', '--from-round', '1'));
  expect((await box.reaches('failed')).error).toContain('could not put back app.txt');
  expect(box.lines('seen')).toHaveLength(3);
  box.remove('stuck');
  await box.run(['retry', '--run-id', 'r', 'flow']);
  await round(4);
  expect(box.lines('seen')).toEqual(Array(4).fill('.git app.txt other.txt'));
});

test('a commit that is taken off the branch during the landing stays off', async ({ box }) => {
  const { flow, start, approve, sh, repo } = shop(box);
  const drop = `[ ! -e oops ] || git -C '${repo}' reset -q --hard HEAD~1`;
  flow([write.replace('with:', `checks: ["${drop}"], with:`), review, land()]);
  await start();
  sh('touch oops; git add oops; git commit -qm oops');
  await approve();
  await box.reaches('succeeded');
  expect(sh('git log --format=%s; ls')).toBe('Add a line.\nstart\napp.txt\nother.txt');
});

test('a second landing brings only what is new since the first', async ({ box }) => {
  const { flow, start, sh } = shop(box);
  flow(['{ run: echo two > app.txt }', land(), '{ run: echo three > app.txt }', '{ action: git.land }']);
  expect((await start()).code).toBe(0);
  expect(sh('git show main~1:app.txt main:app.txt; git rev-list --count main')).toBe('two\nthree\n3');
});
