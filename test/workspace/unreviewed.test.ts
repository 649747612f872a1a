import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { land, shop, write } from './shop.ts';

const tolerated = (fields) => write.replace('id: write', `id: write, max_attempts: 1, ${fields}`);
const GOES_ON = 'continue_on: { failure: true }';
const CRITIC = '{ critic: { provider: coder, prompt: Judge } }';
const REJECTS = `case "$*" in Judge*) echo '{"accepted":false,"findings":[{"message":"No."}]}' ;; esac`;

test.for([
  ['breaks protection', `protect: [app.txt], ${GOES_ON}`, '', 'protect does not pass'],
  ['is rejected by its critic', `checks: [${CRITIC}], ${GOES_ON}`, REJECTS, 'the critic (coder) does not pass'],
  ['fails halfway', 'continue_on: { failure: true, mark_success: true }', 'exit 1', 'exit status 1'],
])('with no review, nothing lands if the agent %s', async ([, fields, script, reason], { box }) => {
  const { flow, start, view, sh } = shop(box, `echo agent >> app.txt; ${script}`);
  flow([tolerated(fields), land()]);
  await start();
  expect((await view()).steps.at(-1).error).toContain(`"write" did not finish its work (${reason}`);
  expect(sh('git rev-list --count main; git show reprise/flow/r:app.txt')).toBe('1\none\nagent');
});

const stuck = tolerated('checks: ["false"], continue_on: { failure: true, mark_success: true }');

test.for([
  ['a foreach', `foreach: { items: [a], steps: [${stuck}] }`],
  ['a child', 'action: dag.run, with: { dag: <root>/child.yaml }'],
])('nor if a stuck agent is tolerated inside %s', async ([, fields], { box }) => {
  const { flow, start, view, sh } = shop(box);
  box.write('child.yaml', `{ sandbox: false, harnesses: { coder: { binary: coder } }, steps: [${stuck}] }`);
  flow([`{ id: outer, ${fields} }`, land()]);
  await start();
  expect((await view()).steps.at(-1).error).toContain('write" did not finish its work (false does not pass');
  expect(sh('git rev-list --count main')).toBe('1');
});

test('with no review, nothing lands if a file had to be left out for its secret', async ({ box }) => {
  const { repo, view, sh } = shop(box);
  const steps = `[{ run: 'echo two >> app.txt; echo "$TOKEN" > config.txt' }, ${land()}]`;
  const secrets = '[{ name: TOKEN, provider: env, key: TOKEN }]';
  const flow = `{ type: chain, workspace: { repo: "${repo}" }, sandbox: false, secrets: ${secrets}, steps: ${steps} }`;
  await box.start(flow, [], { env: { TOKEN: 'made-up-token' } });
  expect((await view()).error).toContain('there is a secret in config.txt');
  expect(sh('git rev-list --count main')).toBe('1');
});

test('work that a later step has mended lands, once its commands pass', async ({ box }) => {
  const { flow, start, view, sh } = shop(box);
  flow([tolerated(`checks: [test -e mended], ${GOES_ON}`), '{ id: mend, run: touch mended }', land()]);
  await start();
  expect((await view()).workspace.landed.checked.passed).toEqual(['test -e mended']);
  expect(sh('git show --name-only --format=')).toBe('app.txt\nmended');
});
