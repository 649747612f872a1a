import { expect } from 'vitest';
import { onTerminal } from '../cli/terminal.ts';
import { overStdio, RUN } from '../mcp/client.ts';
import { expectAccessible, HOSTILE, openCockpit, test } from '../support/browser.ts';
import { shows } from '../support/review-page.ts';
import { init, result } from '../usage/stand-in.ts';

const ALLOW = 'sandbox: {network: ["docs.example.test"]}';

test("every interface's review lists the agent's commands and the refused hosts", async ({ box, page }) => {
  box.repository({ 'app.txt': 'one\n' });
  const content = [{ type: 'tool_use', name: 'Bash', input: { command: `make ${HOSTILE}` } }];
  const call = `echo '${JSON.stringify({ type: 'assistant', session_id: 's', message: { content } })}'`;
  box.program('claude', [init, call, 'curl -s http://docs.example.test/ >> app.txt', result()].join('\n'));
  await box.start(`
type: chain
working_dir: <root>/repo
sandbox: { network: [] }
steps:
  - { id: work, action: dag.run, with: { dag: child } }
  - { id: review, action: human.task, with: { prompt: Ready? } }
---
name: child
working_dir: <root>/repo
steps: [{ id: write, action: harness.run, with: { provider: claude, prompt: Work. } }]
`);

  const terminal = onTerminal(box, ['review']);
  await terminal.answers('[q] quit: ', 'q');
  expect(terminal.text).toContain(`! the sandbox kept work/write from docs.example.test; allow it with ${ALLOW}`);
  expect(terminal.text).toContain(`== Commands that agents ran\nwork/write: make ${HOSTILE}`);

  const mcp = await overStdio(box);
  const [round] = (await mcp.read({ target: 'review', ...RUN, stepName: 'review' })).rounds;
  expect(round.commands).toEqual([{ step: 'work/write', command: `make ${HOSTILE}` }]);
  expect(round.refusedHosts).toEqual([{ step: 'work/write', host: 'docs.example.test', allow: ALLOW }]);

  await page.goto(`${await openCockpit(box, page)}/dag-runs/flow/r/actions`);
  await shows(page, ALLOW);
  await page.getByText('1 command run by agents').click();
  await shows(page, `work/write: make ${HOSTILE}`);
  await expectAccessible(page);
});
