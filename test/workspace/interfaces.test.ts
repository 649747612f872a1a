import { expect } from 'vitest';
import { receiver } from '../../src/notify/receiver.fixture.ts';
import { onTerminal } from '../cli/terminal.ts';
import { overHttp, RUN, WAIT } from '../mcp/client.ts';
import { configure, hook } from '../notify/channels.ts';
import { eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';
import { shop } from './shop.ts';

// A folder of this name must not be taken for the name that the evidence gives the workspace.
const counting = 'n=$(wc -l < <root>/turns); echo x >> <root>/turns; mkdir -p workspace; echo "$n" > workspace/file-$n';
const R = '/dag-runs/flow/r';

async function atRoundTwo(box) {
  const repo = shop(box, counting);
  box.write('turns', '');
  repo.flow();
  const { server, api } = await serving(box);
  const [viewer, operator] = await Promise.all(
    ['viewer', 'operator'].map((role) => server.withKey(role, '--role', role)),
  );
  const round = (number) => api.until((run) => run.statusLabel === 'waiting' && run.openTasks[0].round === number);
  await api.run('waiting');
  await operator.post(`${R}/human-tasks/review/push-back`, { feedback: 'More' });
  await round(2);
  return { ...repo, viewer, operator, round };
}

test('the API goes back to a round, forks once, opens the workspace and names the landed commit', async ({ box }) => {
  const { viewer, operator: api, round, sh, repo } = await atRoundTwo(box);
  for (const route of ['fork', 'open', 'human-tasks/review/push-back?fromRound=1'])
    expect((await viewer.send('POST', `${R}/${route}`, {})).status).toBe(403);

  const { path } = await api.post(`${R}/open`);
  box.sh(`echo hand >> ${path}/app.txt`);
  expect((await api.send('POST', `${R}/human-tasks/review/complete`, {})).status).toBe(409);
  await round(3);
  expect((await api.send('POST', `${R}/human-tasks/review/push-back?fromRound=9&expectedRound=3`, {})).status).toBe(
    400,
  );
  await api.post(`${R}/human-tasks/review/push-back?fromRound=1&expectedRound=3`);
  await round(4);
  const [{ rounds, gitWorkspace }] = (await api.get(`${R}/reviews`)).reviews;
  expect(gitWorkspace).toMatchObject({ repo, baseName: 'main', branch: 'reprise/flow/r' });
  expect(rounds[2].warnings).toContain('A person edited these by hand in the workspace: app.txt.');
  expect(rounds[2].decision.fromRound).toBe(1);
  expect(rounds[3]).toMatchObject({ basedOn: 1, compareFrom: 1, warnings: [] });
  expect(rounds[3].notes).toEqual([expect.stringContaining('went back to round 1')]);

  const fork = () => api.send('POST', `${R}/fork`, { round: 2 }, { 'Idempotency-Key': 'once' });
  const answers = [...(await Promise.all([fork(), fork()])), await fork()];
  const { dagRunId: id } = answers[0].body;
  expect(answers.map(({ body }) => body)).toEqual(Array(3).fill({ name: 'flow', dagRunId: id }));
  expect(sh('git branch --format="%(refname:short)"').split('\n').sort()).toEqual(
    ['main', 'reprise/flow/r', `reprise/flow/${id}`].sort(),
  );
  expect((await api.send('POST', `${R}/fork`, { round: 2, dagRunId: id })).status).toBe(409);
  expect((await api.send('POST', `${R}/fork`, { round: 9 })).status).toBe(404);
  sh('git branch reprise/flow/mine');
  expect((await api.send('POST', `${R}/fork`, { round: 2, dagRunId: 'mine' })).status).toBe(409);

  await api.post(`/dag-runs/flow/${id}/human-tasks/review/complete`);
  await api.until('succeeded', `/dag-runs/flow/${id}`);
  expect(sh('ls workspace')).toBe('file-0\nfile-1');
  expect((await viewer.get('/cockpit')).done.runs[0].gitWorkspace).toMatchObject({
    forkedFrom: { id: 'r', round: 2 },
    landed: { commit: sh('git rev-parse main'), onto: 'main' },
    branchState: 'removed',
  });
});

test('MCP does the same', async ({ box }) => {
  const { viewer, operator, sh } = await atRoundTwo(box);
  const [reader, mcp] = await Promise.all([overHttp(viewer), overHttp(operator)]);
  const review = { ...RUN, stepName: 'review' };
  await reader.refuses('execute', [
    [{ action: 'fork', ...RUN, round: 1 }, 'unauthorized'],
    [{ action: 'open', ...RUN }, 'unauthorized'],
  ]);
  await mcp.refuses('execute', [
    [{ action: 'fork', ...RUN }, 'invalid_tool_input', 'round'],
    [{ action: 'approve', ...review, fromRound: 1 }, 'invalid_tool_input', 'fromRound'],
  ]);

  await mcp.execute({ action: 'push_back', ...review, fromRound: 1, ...WAIT });
  const diff = await mcp.read({ target: 'diff', ...review });
  expect(diff).toMatchObject({ from: 1, to: 3, files: [{ path: 'workspace/file-2' }] });
  expect(diff.notes[0]).toContain('went back to round 1');
  expect((await mcp.read({ target: 'evidence', ...review, query: 'path=workspace/file-2' })).content).toBe('2\n');

  const fork = { action: 'fork', ...RUN, round: 2, newDagRunId: 'f' };
  expect(await mcp.execute(fork)).toMatchObject({ dagRunId: 'f' });
  expect((await mcp.call('execute', fork)).isError).toBe(true);
  await mcp.execute({ action: 'push_back', ...review, remember: [{ text: 'Be kind.' }], ...WAIT });
  expect((await mcp.read({ target: 'review', ...review })).rounds[3].lessons.given).toMatchObject([
    { text: 'Be kind.' },
  ]);
  const { path } = await mcp.execute({ action: 'open', name: 'flow', dagRunId: 'f' });
  expect(box.sh(`ls ${path}/workspace`)).toBe('file-0\nfile-1');
  const { run } = await mcp.execute({ action: 'approve', ...review, dagRunId: 'f', ...WAIT });
  expect(run.gitWorkspace.landed).toEqual({ commit: sh('git rev-parse main'), onto: 'main' });
});

test("the terminal review goes back, forks and shows a hook's change, and notifications say where the work is", async ({
  box,
}) => {
  const formatter = `#!/bin/sh\n! test -e ${box.path('format')} || echo formatted > other.txt`;
  const { flow, start, round, sh } = shop(box, counting, { 'hooks/pre-commit': formatter });
  sh('chmod +x hooks/*; git commit -qam hooks; git config core.hooksPath hooks');
  const { url, accepted } = await receiver();
  const channels = { own: { ...hook(url), message_template: '{{run.commit}}{{run.branch}}' } };
  configure(box, channels, [{ channel: 'own', events: ['succeeded', 'aborted'] }]);
  box.write('turns', '');
  flow();
  await start();
  await box.succeeds(box.decision('push-back', 'review'));
  await round(2);

  const first = onTerminal(box, ['review', 'flow:r'], { rows: 200 });
  await first.answers('[q] quit: ', 'f');
  await first.answers('> ', '2\r');
  await first.answers('[q] quit: ', 'b');
  await first.answers('> ', '1\r');
  await first.answers('an empty line ends it', 'Again\r\r');
  expect(await first.exitCode()).toBe(0);
  expect((await round(3))[1].decision).toMatchObject({ fromRound: 1, input: { feedback: 'Again' } });

  box.write('format', '');
  await box.succeeds(box.decision('complete', 'review'));
  await round(4);
  const second = onTerminal(box, ['review', 'flow:r'], { rows: 200 });
  await second.shows('Round 3 was approved, but the pre-commit hook changed other.txt.');
  await second.shows('+formatted');
  expect(second.text).not.toMatch(/file-0|checkout/);
  await second.answers('[q] quit: ', 'w');
  await second.shows('workspace/file-0');
  await second.answers('[q] quit: ', 'c');
  await box.reaches('succeeded');

  const [, fork] = /Run flow:(\S+) waits at round 2/.exec(first.text);
  await box.succeeds(['stop', `flow:${fork}`]);
  await eventually('both notifications', () => accepted.length === 2);
  const [commit, branch] = [sh('git rev-parse main'), `reprise/flow/${fork}`];
  expect(
    accepted.map(({ body }) => body).sort((a, b) => b.events[0].status.localeCompare(a.events[0].status)),
  ).toMatchObject([
    { message: commit, events: [{ landed: { commit, onto: 'main' } }] },
    { message: branch, events: [{ branch }] },
  ]);
});
