import { expect, onTestFinished } from 'vitest';
import { expectAccessible, expectInert, HOSTILE, openCockpit, test } from '../../support/browser.ts';
import { callTool } from '../../support/model-script.ts';
import { startModelServer } from '../../support/model-server.ts';

test("an agent's question is answered, and its decisions, tasks and tokens are shown", async ({ box, page }) => {
  const model = await startModelServer(
    [
      { ...callTool('probe'), text: `I will look. ${HOSTILE}` },
      callTool('no_such_tool', { note: HOSTILE }),
      callTool('ask_user', { question: `Which zone? ${HOSTILE}` }),
      callTool('set_task_status', { task: 'healthy', status: 'completed', reason: `It answers. ${HOSTILE}` }),
    ].map((reply, index) => ({ ...reply, tokens: { prompt: 1000 * (index + 1), completion: 20 } })),
  );
  onTestFinished(() => model.close());
  box.write('reply', HOSTILE);
  await box.start(`
type: agent
llm: { provider: local, model: small-model, base_url: "${model.url}" }
steps: [{ id: probe, run: cat <root>/reply }]
tasks: [{ name: healthy, description: The cache answers. }]
`);
  const url = await openCockpit(box, page);
  await page.getByRole('region', { name: 'Review' }).getByText(`Which zone? ${HOSTILE}`).waitFor();

  await page.goto(`${url}/dag-runs/flow/r`);
  const decisions = () => page.getByRole('region', { name: 'Decisions' }).innerText();
  await expect.poll(decisions).toMatch(/Ran probe.*no_such_tool was rejected.*Asked a question.*Which zone\?/s);
  await expectAccessible(page);
  await expectInert(page);

  await page.getByRole('link', { name: 'Answer it' }).click();
  await page.getByRole('textbox', { name: 'answer' }).fill('The zone is eu');
  await page.getByRole('button', { name: 'Send answer' }).click();
  await box.reaches('succeeded');
  expect(model.requests.at(-1).text).toContain('The zone is eu');

  await page.goto(`${url}/dag-runs/flow/r/timeline`);
  await expect.poll(decisions).toMatch(/Set healthy to\s+Completed/);
  await page.getByRole('link', { name: 'Tasks', exact: true }).click();
  await page.getByRole('list', { name: 'Tasks' }).getByText(`It answers. ${HOSTILE}`).waitFor();
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Chat' }).click();
  await page.getByRole('img', { name: 'Prompt tokens over 4 turns: from 1000 to 4000' }).waitFor();
  expect(await page.getByRole('region', { name: 'Messages' }).innerText()).toMatch(
    /Turn 2\s+local \/ small-model\s+2,000 in · 20 out/,
  );
  expect(await page.getByRole('region', { name: 'Prompt growth' }).innerText()).toMatch(/Prompt\s+10,000/);
  await expectAccessible(page);
});
