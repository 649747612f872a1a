import { expect, onTestFinished } from 'vitest';
import { receiver } from '../../../src/notify/receiver.fixture.ts';
import { openCockpit, test } from '../../support/browser.ts';
import { callTool } from '../../support/model-script.ts';
import { startModelServer } from '../../support/model-server.ts';

const NOT_FOR_THE_SCREEN = /__agent__|ask_user|\s--[a-z]|\bDAG\b|dag-run|iteration|request body|expected string/;

test("an agent DAG's screens keep to their own words, while it asks and once its budget is spent", async ({
  box,
  page,
}) => {
  const model = await startModelServer([
    { ...callTool('ask_user', { question: 'Which zone?' }), tokens: { prompt: 100, completion: 10 } },
    { ...callTool('probe'), tokens: { prompt: 1000, completion: 10 } },
  ]);
  onTestFinished(() => model.close());
  await box.start(`
type: agent
budget: { tokens: 500 }
llm: { provider: local, model: small-model, base_url: "${model.url}" }
steps: [{ id: probe, run: "true" }]
tasks: [{ name: healthy, description: The cache answers. }]
`);
  const url = await openCockpit(box, page);
  const sweep = async (screens) => {
    for (const [path, text] of Object.entries(screens)) {
      await page.goto(url + path);
      await page.getByRole('main').getByText(text).first().waitFor();
      expect(await page.getByRole('main').innerText(), path).not.toMatch(NOT_FOR_THE_SCREEN);
    }
  };
  await sweep({
    '/': 'Which zone?',
    '/dag-runs/flow/r/steps': "The agent's question has waited",
    '/dag-runs/flow/r/actions': 'Which zone?',
  });
  await page.getByRole('textbox', { name: 'answer' }).fill('eu');
  await page.getByRole('button', { name: 'Send answer' }).click();
  await box.reaches('failed');
  await sweep({
    '/': 'budget reached at the agent',
    '/dag-runs/flow/r/timeline': 'retry it with a higher budget',
    '/dag-runs/flow/r/steps?step=__agent__': 'retry it with a higher budget',
    '/dag-runs/flow/gone': 'run gone not found for workflow flow',
    '/dags/gone': 'workflow gone not found',
  });
});

test('a refused form names the field by its label', async ({ box, page }) => {
  const url = await openCockpit(box, page);
  await page.goto(`${url}/notifications`);
  await page.getByRole('button', { name: 'Add channel' }).click();
  const dialog = page.getByRole('dialog');
  const refusal = async () => {
    await dialog.getByRole('button', { name: 'Save' }).click();
    return dialog.getByRole('alert').innerText();
  };
  await dialog.getByLabel('Type').selectOption('slack');
  await dialog.getByLabel('Name').fill('  ');
  await dialog.getByLabel('Webhook URL').fill('nowhere');
  expect(await refusal()).toBe('Name: must not be empty');
  await dialog.getByLabel('Name').fill('Team');
  await expect.poll(refusal).toBe('the URL must be an absolute https URL');
});

test("a channel's refused address leads to the setting that allows it, by its label", async ({ box, page }) => {
  const { url: address } = await receiver();
  await page.goto(`${await openCockpit(box, page)}/notifications`);
  await page.getByRole('button', { name: 'Add channel' }).click();
  await page.getByLabel('Type').selectOption('webhook');
  await page.getByLabel('Name', { exact: true }).fill('Team');
  await page.getByLabel('URL', { exact: true }).fill(address);
  await page.getByText('More settings').click();
  const save = page.getByRole('button', { name: 'Save' });
  for (const label of ['Allow plain HTTP', 'Allow a private network']) {
    await save.click();
    await page.getByRole('alert').getByText(`turn on the channel's “${label}” setting`).waitFor();
    await page.getByLabel(label).check();
  }
  await save.click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
});

test('a name that is taken is told of in plain words', async ({ box, page }) => {
  for (const [file, name] of Object.entries({ one: 'twin', two: 'twin', other: 'taken' })) {
    box.workflow(`name: ${name}\nsteps: [{ run: "true" }]`, file);
  }
  await page.goto(`${await openCockpit(box, page)}/dags`);
  await page.getByText('duplicate workflow name "twin"').waitFor();
  await page.getByRole('button', { name: 'New' }).click();
  await page.getByLabel('Name').fill('taken');
  await page.getByRole('button', { name: 'Create' }).click();
  expect(await page.getByRole('dialog').getByRole('alert').innerText()).toBe(
    'the workflow in other.yaml is already named "taken"',
  );
});
