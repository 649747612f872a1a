import { expect, test } from 'vitest';
import { refuses, stepOf, withRoot, withStep, workflowOf } from '../load.fixture.ts';

test('an empty network is closed, and a missing one is open', () => {
  expect(workflowOf(withRoot('sandbox: {network: []}')).sandbox).toEqual({ write: [], read: [], network: [] });
  expect(stepOf('run: a, sandbox: {write: [~/a]}').sandbox).toEqual({ write: ['~/a'], read: [], network: undefined });
});

refuses(withRoot, [
  ['sandbox: strict', 'sandbox must be true, false, or a map'],
  ['sandbox: {network: ["https://example.com/"]}', 'is not a host'],
  ['sandbox: {network: [localhost]}', 'needs a port'],
  ['sandbox: {write: ["~/a/*"]}', 'no wildcard'],
  ['harnesses: {a: {extends: nobody}}', 'extends must name a built-in provider'],
  ['harnesses: {a: {extends: claude, prompt_mode: stdin}}', 'prompt_mode cannot be used with extends'],
]);

refuses(withStep, [['action: log.write, with: {message: a}, sandbox: true', 'sandbox is not supported here']]);
