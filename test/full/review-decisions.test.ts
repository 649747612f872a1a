import { expect, onTestFinished } from 'vitest';
import { expectAccessible, openCockpit, test } from '../support/browser.ts';
import { startModelServer } from '../support/model-server.ts';
import { button, decision, note, reachesRound, shows, startWaiting } from '../support/review-page.ts';
import { FEEDBACK_FORM } from '../support/review-sample.ts';

const TASK = `steps:
  - {id: work, run: 'true'}
  - {id: review, depends: work, action: human.task, with: {prompt: Good?, push_back: {rewind_to: work, form: ${FEEDBACK_FORM}}}}`;

async function open(box, page, yaml) {
  await startWaiting(box, yaml);
  const run = `${await openCockpit(box, page)}/dag-runs/flow/r`;
  await page.goto(`${run}/actions`);
  await ready(page);
  return run;
}

const ready = (page) => page.locator('[aria-keyshortcuts="Shift+A"]:not([aria-disabled])').waitFor();
const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function decisions(page, run) {
  const { reviews } = await (
    await page.request.get(`${run.replace('/dag-runs/', '/api/v1/dag-runs/')}/reviews`)
  ).json();
  return reviews.flatMap(({ rounds }) => rounds.map(({ decision }) => decision && [decision.kind, decision.input]));
}

test('each input of a gate has a label in sight, also once it is filled in', async ({ box, page }) => {
  await open(box, page, `steps: [{id: ship, run: 'true', approval: {input: [ticket, why]}}]`);
  for (const name of ['ticket', 'why']) {
    await page.getByRole('textbox', { name, exact: true }).fill('text');
    expect(await page.locator('label').getByText(name, { exact: true }).isVisible()).toBe(true);
  }
});

test('a form that serves both decisions sends the one that was begun, or asks', async ({ box, page }) => {
  const run = await open(
    box,
    page,
    `steps: [{id: ship, run: 'true', approval: {input: [ticket], required: [ticket]}}]`,
  );
  const nextRound = async (number) => {
    await button(page, `Go to round ${number}`).waitFor();
    await press(page, 'Tab', 'Enter');
    await ready(page);
  };
  await press(page, 'Shift+R');
  await page.keyboard.type('T-1');
  await press(page, 'Control+Enter');
  await nextRound(2);

  // Leaving the field gives up the approval that was begun.
  await press(page, 'Shift+A', 'Escape');
  expect(await hasFocus(page.getByLabel('ticket'))).toBe(false);
  await page.getByLabel('ticket').fill('T-2');
  await press(page, 'Control+Enter');
  await shows(page.getByRole('dialog'), 'Nothing has been sent yet.');
  await expectAccessible(page);
  await button(page.getByRole('dialog'), 'Request changes').click();
  await nextRound(3);

  await press(page, 'Shift+A');
  await page.keyboard.type('T-3');
  await shows(decision(page), 'will approve');
  await press(page, 'Control+Enter');
  await box.reaches('succeeded');
  expect(await decisions(page, run)).toEqual([
    ['pushed-back', { ticket: 'T-1' }],
    ['pushed-back', { ticket: 'T-2' }],
    ['completed', { ticket: 'T-3' }],
  ]);
});

test('a decision key leaves a menu’s answer alone, and the next form is one Tab away', async ({ box, page }) => {
  const run = await open(
    box,
    page,
    `type: graph
steps:
  - {id: first, action: human.task, with: {prompt: Where?, form: {type: object, properties: {city: {enum: [Oslo, Athens]}}}}}
  - {id: second, action: human.task, with: {prompt: Which code?, form: {type: object, properties: {code: {type: string, pattern: '(?i)^x\\d+$', maxLength: 4}}}}}`,
  );
  await page.getByLabel('city').focus();
  await press(page, 'o', 'Shift+A');
  await page.getByRole('dialog').waitFor();
  await press(page, 'Shift+A', 'Shift+A');
  await shows(page, 'Which code?');
  await ready(page);

  const code = page.getByLabel('code');
  const problem = () => code.evaluate((field) => field.validationMessage);
  await press(page, 'Tab');
  await page.keyboard.type('X1234');
  expect(await problem()).toBe('This is 1 character too long.');
  await code.fill('Y1');
  await expect.poll(problem).toBe('This must match (?i)^x\\d+$');
  await code.fill('X1');
  await press(page, 'Escape', '?');
  const keys = await page.getByRole('dialog').locator('kbd').allTextContents();
  expect(keys).toEqual([...new Set(keys)]);
  await press(page, 'Escape', 'Shift+A');
  await box.reaches('succeeded');
  expect(await decisions(page, run)).toEqual([
    ['completed', { city: 'Oslo' }],
    ['completed', { code: 'X1' }],
  ]);
});

test('a note that was delivered is not offered again, though its reply was lost', async ({ box, page }) => {
  const run = await open(box, page, TASK);
  await page.route('**/push-back?*', (route) => route.fetch().then(() => route.abort()));
  await note(page).fill('Once more.');
  await press(page, 'Control+Enter');
  await reachesRound(page, run, 2);
  await page.reload();
  expect(await note(page).inputValue()).toBe('');

  // The same words, written afresh, are a new draft.
  await note(page).fill('Once more.');
  await page.reload();
  await ready(page);
  expect(await note(page).inputValue()).toBe('Once more.');
});

test('an unsent answer stays with its question, and a late one is refused in plain words', async ({ box, page }) => {
  const asks = (question) => ({ calls: [{ name: 'ask_user', args: { question } }] });
  const model = await startModelServer([asks('Which region?'), asks('Delete the old data?')]);
  onTestFinished(() => model.close());
  await page.route('**/api/v1/events', (route) => route.abort());
  const run = await open(
    box,
    page,
    `type: agent
llm: {provider: local, model: m, base_url: "${model.url}"}
tasks: [{name: pick, description: A region is chosen.}]
steps: [{id: deploy, description: Deploys., run: 'true'}]`,
  );
  const answer = page.getByRole('textbox', { name: 'answer' });
  await answer.fill('Frankfurt');
  await box.succeeds(box.decision('complete', 'ask_user', '--input', 'answer=Oslo'));
  await reachesRound(page, run, 2);
  await press(page, 'Control+Enter');
  await shows(decision(page).getByRole('alert'), 'Nothing was decided');
  expect(await page.getByLabel('What you wrote').inputValue()).toBe('Frankfurt');
  expect(await page.locator('.review').innerText()).not.toMatch(/iteration|ask_user|__agent__/);

  await button(page, 'Go to question 2').click();
  await shows(page, 'Delete the old data?');
  expect(await answer.inputValue()).toBe('');
});

test('drafts belong to whoever wrote them, and signing out speaks of them and of a failure', async ({ box, page }) => {
  const run = await open(box, page, TASK);
  const { origin } = new URL(run);
  const signIn = async (tab, name) => {
    const { stdout } = await box.succeeds(['keys', 'link', name, '--role', 'developer']);
    await tab.goto(origin + /\/login\S+/.exec(stdout)[0]);
    await shows(tab, `${name} · developer`);
  };
  const editor = page.getByRole('textbox', { name: 'Workflow YAML' });
  page.on('dialog', (dialog) => dialog.accept());
  await signIn(page, 'first');
  await page.goto(`${run}/actions`);
  await note(page).fill('Private note.');
  await page.goto(`${origin}/dags/flow/spec`);
  await editor.click();
  await page.keyboard.type('# private edit');

  const other = await page.context().newPage();
  await signIn(other, 'second');
  await shows(page, 'second · developer');
  expect(await editor.innerText()).not.toContain('private edit');
  await other.goto(`${run}/actions`);
  expect(await note(other).inputValue()).toBe('');
  await signIn(other, 'first');
  await shows(editor, 'private edit');

  await page.route('**/auth/logout', (route) => route.abort(), { times: 1 });
  await button(page, 'Sign out').click();
  await shows(page.getByRole('dialog'), 'unsaved edits to flow');
  await button(page.getByRole('dialog'), 'Sign out').click();
  await shows(page.getByRole('dialog'), 'You are still signed in.');
  await expectAccessible(page);
  await button(page.getByRole('dialog'), 'Sign out').click();
  for (const tab of [page, other]) await tab.getByRole('heading', { name: 'Sign in' }).waitFor();

  await signIn(page, 'first');
  await page.goto(`${origin}/dags/flow/spec`);
  await shows(editor, 'private edit');
  await page.goto(`${run}/actions`);
  expect(await note(page).inputValue()).toBe('Private note.');
});
