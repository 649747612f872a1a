import { expect } from 'vitest';
import { eventually } from '../support/sandbox.ts';

export const start = ['start', '--run-id', 'r', 'flow'];
export const retry = ['retry', '--run-id', 'r', 'flow'];
export const database = 'home/reprise/data/reprise.db';

/** Notes in `tally` that it began, and lasts until the test writes `go`. */
export const held = 'echo held >> <root>/tally; until [ -e <root>/go ]; do sleep 0.05; done';

export const untilHeld = (box) => eventually('the step to begin', () => box.lines('tally').includes('held'));

export async function startHeld(box, yaml, options = undefined) {
  box.workflow(yaml);
  const engine = box.spawn(start, options);
  await untilHeld(box);
  return engine;
}

export async function crash({ child, ended }) {
  child.kill('SIGKILL');
  await ended;
}

export function expectMessage({ code, stderr }, pattern) {
  expect(stderr).toMatch(pattern);
  expect(stderr).not.toMatch(/\n\s+at /);
  expect(code).toBe(1);
}
