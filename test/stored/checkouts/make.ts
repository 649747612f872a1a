// Adds a run that this version left waiting on a change in a checkout. It runs together with `make-store.ts`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { test } from '../../support/sandbox.ts';
import { pack } from './store-text.ts';

test('make the store with a checkout', async ({ box }) => {
  box.env.PATH = '/usr/bin:/bin';
  box.repository({ 'app.txt': 'one\n', 'same.txt': 'same\n' });
  box.write(
    'repo/work.sh',
    'echo "edit $(grep -c . app.txt)" >> app.txt; [ -e new.txt ] || git commit -qam first; echo new > new.txt\n',
  );
  box.sh('cd repo; git add .; git commit -qm script');
  await box.start(`type: chain
working_dir: <root>/repo
harnesses: {coder: {binary: sh, prefix_args: [work.sh]}}
steps:
  - {id: work, action: harness.run, with: {provider: coder, prompt: Work.}}
  - {id: look, action: human.task, with: {prompt: Good enough?, push_back: {rewind_to: work}}}
  - run: git add --all && git commit -qm ship`);
  await box.succeeds(box.decision('push-back', 'look'));
  await box.reaches('waiting');
  await box.settles();
  writeFileSync(join(import.meta.dirname, `${manifest.version}.jsonl`), pack(box));
});
