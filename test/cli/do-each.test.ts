import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { overStdio } from '../mcp/client.ts';
import { reaches, runs } from '../scheduler/scheduler.ts';
import { eventually, test } from '../support/sandbox.ts';
import { init, result, says } from '../usage/stand-in.ts';

const OUTSIDE = ['--no-sandbox', '--check', ''];

/** A repository, and a `claude` that makes the file which its task names, once the file `go` is there. */
function project(box) {
  const work = `name=$(echo "$*" | grep -o 'file-[a-z]*' | head -1); echo + >> <root>/tally
until [ -e <root>/go ]; do sleep 0.1; done; echo made > $name; echo - >> <root>/tally`;
  box.program('claude', `id=talk\n${init}\n${work}\n${says('Done.')}\n${result()}`);
  return box.repository({ 'app.txt': 'app\n' });
}

test('two commands start each task file once, within the limit, on the branch that they were typed on', async ({
  box,
}) => {
  const cwd = project(box);
  box.write('repo/tasks/1.md', '\uFEFF# Añade file-a\r\n\r\nSoon.\r\n');
  box.write('repo/tasks/2 (b).md', '---\nsize: small\n---\nAdd file-b');
  box.write('repo/tasks/10.md', Buffer.from('\uFEFFAdd file-c', 'utf16le'));
  box.write('repo/tasks/empty.md', '\r\n');
  const each = ['do', '--each', 'tasks/*.md', '--parallel', '2', ...OUTSIDE];
  expect((await box.fails(each, { cwd })).stderr).toMatch(
    /10.md: it is not UTF-8.*\n.*empty.md: it is empty.*\nNothing/,
  );
  box.remove('repo/tasks/empty.md');
  box.write('repo/tasks/10.md', 'Add file-c');

  await Promise.all([box.succeeds(each, { cwd }), box.succeeds(each, { cwd })]);
  const all = await runs(box, { isOldestFirst: true });
  expect(all.map(({ title }) => title)).toEqual(['Añade file-a', 'Add file-b', 'Add file-c']);
  await eventually('two agents', () => box.lines('tally').length === 2);
  expect((await box.status('do', all[2].id)).held).toContain('is at its limit of 2');
  box.sh('git -C repo switch -qc elsewhere');
  box.write('go', '');
  for (const { name, id } of all) await reaches(box, 'waiting', name, id);
  await box.settles();
  let live = 0;
  expect(Math.max(...box.lines('tally').map((sign) => (sign === '+' ? ++live : --live)))).toBe(2);
  expect((await box.succeeds(['inbox'])).stdout).toMatch(/Land it\? +Añade file-a/);

  await box.succeeds(['stop', `do:${all[0].id}`]);
  await box.succeeds(['human-task', 'complete', '--step', 'review', `do:${all[2].id}`]);
  await reaches(box, 'succeeded', all[2].name, all[2].id);
  expect(box.sh('git -C repo show --name-only --format=%s main')).toBe('Add file-c\n\nfile-c');
  const again = { action: 'do', name: 'do', repository: cwd, each: ['tasks'], checks: [], sandbox: false };
  const mcp = await overStdio(box);
  expect((await mcp.execute(again)).runs[0]).toMatchObject({ statusLabel: 'aborted', alreadyExists: true });
  expect((await mcp.execute({ ...again, each: ['tasks', 'tasks/1.md'] })).runs).toMatchObject([
    { item: 'tasks/1.md', alreadyExists: false },
    { statusLabel: 'waiting', alreadyExists: true },
    { statusLabel: 'succeeded', alreadyExists: true },
  ]);
  expect((await box.fails(['retry', `do:${all[0].id}`])).stderr).toContain('its item already has the run');
});

test("an issue's run has its title and address, and is not started twice", async ({ box }) => {
  const cwd = project(box);
  box.write('go', '');
  const server = createServer(({ url }, response) => {
    const number = Number(url.split('/').at(-1));
    const state = number === 7 ? 'open' : 'closed';
    const issue = { number, state, title: 'Add file-a', body: 'Soon.', html_url: `${site}/o/r/issues/${number}` };
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify(issue));
  }).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  const site = `http://127.0.0.1:${server.address().port}`;
  box.sh(`git -C repo remote add origin ${site}/o/r.git`);
  const options = { cwd, env: { GITEA_URL: site, GITEA_TOKEN: 'made-up' } };

  expect((await box.fails(['do', '--issue', '7,8', ...OUTSIDE], options)).stderr).toContain('issue #8 is closed');
  await box.succeeds(['do', '--issue', '7', '-r', 'r', ...OUTSIDE], options);
  expect(await runs(box)).toMatchObject([{ status: 'waiting', title: 'Add file-a', item: `${site}/o/r/issues/7` }]);
  expect((await box.fails(['do', '--issue', '#7', ...OUTSIDE], options)).stderr).toContain('the run do:r (waiting)');
});
