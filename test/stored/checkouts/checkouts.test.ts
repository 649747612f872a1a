import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../../support/sandbox.ts';
import { serving } from '../../support/server.ts';
import { unpack } from './store-text.ts';

const stores = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.jsonl'));

test.for(stores)('the change that %s recorded is shown, and can be approved', async (name, { box }) => {
  unpack(box, join(import.meta.dirname, name));
  const { stdout } = await box.succeeds(['review']);
  expect(stdout).toMatch(/since round 1.* edit 1\n\+edit 2\n.*The whole change.* one\n\+edit 1\n\+edit 2\n.*\+new/s);
  expect(stdout).not.toMatch(/^!/m);
  const { api } = await serving(box);
  const query = `step=look&round=1&origin=tree&source=${box.path('repo')}&path=same.txt`;
  expect(await api.get(`/dag-runs/flow/r/reviews/content?${query}`)).toBe('same\n');

  await box.succeeds(box.decision('complete', 'look'));
  await box.reaches('succeeded');
  expect(box.sh('git -C repo show HEAD:app.txt')).toBe('one\nedit 1\nedit 2');
});

test.for(stores)('a new round is compared with those that %s recorded', async (name, { box }) => {
  unpack(box, join(import.meta.dirname, name));
  await box.succeeds(box.decision('push-back', 'look'));
  await box.reaches('waiting');
  const { api } = await serving(box);
  const edits = async (from) => {
    const { files, problems } = await api.get(`/dag-runs/flow/r/reviews/change?step=look&from=${from}&to=3`);
    expect(problems).toEqual([]);
    return files.map(({ path, added, removed }) => `${path} +${added} -${removed}`);
  };
  expect(await edits(0)).toEqual(['app.txt +3 -0', 'new.txt +1 -0']);
  expect(await edits(1)).toEqual(['app.txt +2 -0']);
  expect(await edits(2)).toEqual(['app.txt +1 -0']);
});
