import { expect } from 'vitest';
import { eventually } from './sandbox.ts';

export const card = (page, path) => page.getByRole('region', { name: path, exact: true }).first();
export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const decision = (page) => page.getByRole('region', { name: 'Decision' });
export const note = (page) => page.getByRole('textbox', { name: 'What should change?' });

/** Waits for some element with this text. */
export const shows = (scope, text) => scope.getByText(text).first().waitFor();

export const cardNames = (page) =>
  page.locator('[data-file]').evaluateAll((cards) => cards.map((each) => each.ariaLabel));

export async function comment(page, path, line, text) {
  await button(card(page, path), `Comment on ${line}`).click();
  await page.getByRole('textbox', { name: 'Your comment' }).fill(text);
  await button(page, 'Done').click();
}

/** The text of the row or block that a comment stands under. */
export function besides(page, text) {
  return page
    .getByRole('article')
    .filter({ hasText: text })
    .evaluate((thread) => thread.parentElement.previousElementSibling?.textContent.trim());
}

/** Starts a run that stops at a task. */
export async function startWaiting(box, yaml, id = 'r', name = 'flow') {
  box.workflow(yaml, name);
  await box.succeeds(['start', '--run-id', id, name]);
  expect((await box.status(name, id)).status).toBe('waiting');
}

/** Waits until a run's first task is open in this round. */
export function reachesRound(page, runUrl, round) {
  return eventually(`round ${round}`, async () => {
    const answer = await page.request.get(`${runUrl.replace('/dag-runs/', '/api/v1/dag-runs/')}/reviews`);
    const [review] = (await answer.json()).reviews;
    return review?.state === 'open' && review.rounds.length === round;
  });
}
