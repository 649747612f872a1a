import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openStream } from './streams.ts';

test('a stream that gets no pipe leaves no log open', () => {
  const pipes = {
    open() {
      throw new Error('too many open files');
    },
  };
  const plan = { log: '/dev/null', copies: ['/dev/null'] };
  const events = { reader: 'claude', activityLog: '/dev/null' };
  const before = readdirSync('/dev/fd').length;
  expect(() => openStream(plan, new Map(), pipes, events)).toThrow('too many open files');
  expect(readdirSync('/dev/fd')).toHaveLength(before);
});
