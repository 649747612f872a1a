import { expect, test } from 'vitest';
import { additionOf } from './pull-request.ts';
import { describePullRequest, withDescription } from './pull-request-description.ts';
import { commentItem, composeFeedback, fingerprintOf, nextPollAt } from './pull-request-feedback.ts';

const pullRequest = { bots: [], given: new Set(['old']) };
const comment = (id, text = 'Mend it') => ({ id, author: 'bob', text });

test('only what the step would act on changes the fingerprint', () => {
  const quiet = { state: 'open', head: 'h', base: 'b', isUnmergeable: false, comments: [], ci: [] };
  const changes = (more) => fingerprintOf(pullRequest, { ...quiet, ...more }) !== fingerprintOf(pullRequest, quiet);
  const same = [{ base: 'moved' }, { comments: [comment('old')] }, { ci: [{ outcome: 'passed' }] }];
  const news = [
    { state: 'closed' },
    { head: 'pushed' },
    { isUnmergeable: true },
    { comments: [comment('new')] },
    { ci: [{ id: 'job', outcome: 'failed' }] },
  ];
  expect(same.filter(changes)).toEqual([]);
  expect(news.filter(changes)).toEqual(news);
});

test('polls slow down from five seconds to five minutes', () => {
  expect([0, 600_000, 86_400_000].map((now) => nextPollAt(0, now) - now)).toEqual([5000, 120_000, 300_000]);
});

test('feedback fits in a variable, and what does not is left for the next round', () => {
  const all = [...'abcdefg'].map((id) => commentItem(pullRequest, comment(id, `\0${'x'.repeat(60_000)}`)));
  const { items, text } = composeFeedback(all);
  expect(items.map(({ id }) => id).join('')).toBe('abcd');
  expect([text.length < 30_000, text.includes('\0')]).toEqual([true, false]);
});

test("a round counts from the pull request's own commits", () => {
  const pushes = [{ commit: 'one', parents: ['main'], base: 'main', tree: 'first' }];
  expect(additionOf({ pushes }, { base: 'main', tree: 'first' })).toBeUndefined();
  expect(additionOf({ pushes }, { base: 'main', tree: 'edited' })).toEqual({ base: 'one', tree: 'edited' });
  expect(additionOf({ pushes }, { base: 'theirs', tree: 'first' })).toEqual({ base: 'theirs', tree: 'first' });
  const merging = { head: 'one', base: 'moved' };
  expect(additionOf({ pushes, merging }, { base: 'moved', tree: 'both' })).toEqual({
    base: 'one',
    tree: 'both',
    merged: 'moved',
  });
  expect(additionOf({ pushes, merging }, { base: 'main', tree: 'back' }).merged).toBeUndefined();
});

test("a task stays text in a description, and people's notes stay around it", () => {
  const state = { origin: { key: 'k', name: 'do', id: '1' }, agent: {}, steps: { nodes: new Map() } };
  const own = describePullRequest(
    state,
    {},
    { task: '```\ncloses #9 <!-- /reprise -->', closes: 3, mask: (text) => text },
  );
  expect(own).toContain('Closes #3\n\n### Task\n\n````text\n```\ncloses #9 <!-- /reprise -->\n````');
  expect(withDescription(state, `Before\n${own}\nAfter`, 'new')).toBe('Before\nnew\nAfter');
});
