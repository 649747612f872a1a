import { expect } from 'vitest';
import { expectAccessible, openCockpit, test } from '../../support/browser.ts';

const FILE = 'home/dags/flow.yaml';
const SIMPLE = 'steps:\n  - id: greet\n    run: echo hello\n';

async function openEditor(box, page) {
  const url = await openCockpit(box, page);
  page.on('dialog', (dialog) => dialog.accept());
  await page.goto(`${url}/dags/flow/spec`);
  const editor = page.getByRole('textbox', { name: 'Workflow YAML' });
  await editor.press('ControlOrMeta+End');
  return editor;
}

test('workflows are listed, searched and created', async ({ box, page }) => {
  box.workflow(`description: Says hello\n${SIMPLE}`, 'greeting');
  box.workflow('steps: [{ run: x, depends: nowhere }]', 'broken');
  const url = await openCockpit(box, page);
  await page.getByRole('link', { name: 'Workflows' }).click();
  await page.getByRole('row', { name: /broken Does not load/ }).waitFor();
  await expectAccessible(page);

  await page.keyboard.press('/');
  await page.keyboard.type('greet');
  await page.getByRole('row', { name: /broken/ }).waitFor({ state: 'detached' });
  expect(page.url()).toBe(`${url}/dags?q=greet`);
  await page.getByText('Says hello').waitFor();

  await page.getByRole('button', { name: 'New' }).click();
  await page.keyboard.type('greeting\n');
  await page.getByRole('dialog').getByRole('alert').waitFor();
  await page.getByLabel('Name').fill('fresh');
  await page.keyboard.press('Enter');
  await page.getByText('This workflow loads').waitFor();
  expect(box.read('home/dags/fresh.yaml')).toContain('human.task');
  expect(box.read('home/dags/greeting.yaml')).toContain('Says hello');
});

test('the editor shows load errors as they are typed, and saves with the line breaks of the file', async ({
  box,
  page,
}) => {
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  box.write(FILE, crlf(SIMPLE));
  const editor = await openEditor(box, page);
  await page.keyboard.insertText('    depends: nowhere');
  await page.getByRole('button', { name: /Line 4.*nowhere/s }).waitFor();
  expect(await editor.locator('.cm-lintRange-error').count()).toBeGreaterThan(0);
  await expectAccessible(page);
  await page.keyboard.press('ControlOrMeta+s');
  await page.getByText('Not saved').waitFor();
  expect(box.read(FILE)).toBe(crlf(SIMPLE));

  await page.keyboard.press('Shift+Home');
  await page.keyboard.type('description: Café');
  await page.getByText('This workflow loads').waitFor();
  await page.reload();
  await editor.getByText('Café').waitFor();
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByText('Saved', { exact: true }).waitFor();
  expect(box.read(FILE)).toBe(crlf(`${SIMPLE}    description: Café`));

  await editor.focus();
  await page.keyboard.press('Escape');
  await page.keyboard.press('Tab');
  expect(await editor.evaluate((element) => element.getRootNode().activeElement === element)).toBe(false);
});

test('the editor never overwrites a newer file unasked, and keeps what was typed', async ({ box, page }) => {
  box.write(FILE, SIMPLE);
  const editor = await openEditor(box, page);
  await page.keyboard.insertText('# mine');
  box.write(FILE, `${SIMPLE}# theirs`);
  for (const _ of ['before the page knows', 'after it does']) {
    const answer = page.waitForResponse((response) => response.request().method() === 'PUT');
    await page.getByRole('button', { name: 'Save' }).click();
    expect((await answer).status()).toBe(409);
    await page.getByText('This file has changed').waitFor();
  }
  expect(box.read(FILE)).toBe(`${SIMPLE}# theirs`);
  expect(await editor.innerText()).toContain('# mine');

  await page.getByText('Show the newer file').click();
  await page.getByText('# theirs').waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Replace it with my text' }).click();
  await page.getByText('Saved', { exact: true }).waitFor();
  expect(box.read(FILE)).toBe(`${SIMPLE}# mine`);

  box.write(FILE, `${SIMPLE}# later`);
  await editor.getByText('# later').waitFor();
});

test('the start form is made from the typed params, and the run joins the history', async ({ box, page }) => {
  box.workflow(`
params:
  - { name: NOTE, type: string, required: true }
  - { name: SIZE, type: integer, default: 3, maximum: 9 }
  - { name: ZONE, type: string, enum: [eu, us], default: eu }
steps:
  - id: save
    run: printf '%s|%s|%s' "$NOTE" "$SIZE" "$ZONE" > <root>/given
`);
  const url = await openCockpit(box, page);
  await page.goto(`${url}/dags/flow`);
  await page.getByText('has not run yet').waitFor();
  await page.getByRole('button', { name: 'Start' }).press('Enter');
  await expectAccessible(page);
  const note = 'a "quoted" $(word) ZONE=x\nand a \\n';
  await page.getByLabel('NOTE').fill(note);
  await page.getByLabel('ZONE', { exact: true }).selectOption('us');
  await page.getByRole('button', { name: 'Start run' }).click();
  await expect.poll(() => page.getByRole('status', { name: 'Status' }).innerText()).toBe('Succeeded');
  expect(box.read('given')).toBe(`${note}|3|us`);

  await page.getByRole('heading', { name: 'flow' }).getByRole('link').click();
  await page.getByRole('row', { name: /Succeeded/ }).waitFor();
  await expectAccessible(page);
});

test('the start form shows the params that run_config fixes, and offers no field for them', async ({ box, page }) => {
  box.workflow(`run_config: {disable_param_edit: true}
params: [{name: ZONE, default: eu}]
steps: [{run: 'printf %s "$ZONE" > <root>/given'}]`);
  await page.goto(`${await openCockpit(box, page)}/dags/flow`);
  await page.getByRole('button', { name: 'Start' }).click();
  await page
    .getByRole('dialog')
    .getByText(/cannot be changed.*ZONE=.?eu/)
    .waitFor();
  expect(await page.getByRole('dialog').getByRole('textbox').count()).toBe(0);
  await page.getByRole('button', { name: 'Start run' }).click();
  await expect.poll(() => page.getByRole('status', { name: 'Status' }).innerText()).toBe('Succeeded');
  expect(box.read('given')).toBe('eu');
});
