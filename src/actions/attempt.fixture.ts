import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Failure } from '../values/failure.ts';
import type { JsonObject } from '../values/json.ts';
import { emptyScope } from '../values/scope.ts';
import type { PathSegment, SourceLocation } from '../workflow/problem.ts';
import type { Action, Attempt } from './action.ts';
import { sleep } from './sleep.ts';

/** A directory that is removed when the test ends. */
export function temporaryDirectory(parent = tmpdir()) {
  const path = realpathSync(mkdtempSync(join(parent, 'reprise-test-')));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** An attempt in a fresh directory. `out()`, `err()` and `bytes()` give what it has written; `stop()` aborts it. */
export function testAttempt(overrides: Partial<Attempt> = {}) {
  const cwd = overrides.cwd ?? temporaryDirectory();
  const controller = new AbortController();
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  const attempt = {
    workflow: { name: 'flow', sections: {} },
    step: { name: 'step', id: 'step' },
    run: { name: 'flow', id: 'run-1', rootName: 'flow', attemptStartedAt: Date.now() },
    scope: { ...emptyScope, inherited: new Map([['PATH', process.env.PATH ?? '']]) },
    cwd,
    defaultShell: 'sh',
    privatePath: (name: string) => join(temporaryDirectory(), name),
    hostVariables: new Map(),
    signal: controller.signal,
    memories: { inherited: [] },
    meter: { admitAgent: async () => undefined, recordAgent: async () => {}, check: async () => {} },
    logins: { limitOn: async () => undefined, noteLimit: async (agent) => agent, noteSuccess: async () => {} },
    interruptedConversation: () => undefined,
    stdout: (chunk: string | Uint8Array) => void stdout.push(Buffer.from(chunk)),
    stderr: (chunk: string | Uint8Array) => void stderr.push(Buffer.from(chunk)),
    waitUntil: async (time) => sleep(time(Date.now()) - Date.now(), controller.signal),
    mask: (text: string) => text,
    ...overrides,
  } as Attempt;
  return Object.assign(attempt, {
    bytes: () => Buffer.concat(stdout),
    out: () => Buffer.concat(stdout).toString(),
    err: () => Buffer.concat(stderr).toString(),
    stop: () => controller.abort(),
  });
}

/** What loading `with` reports, each as `path: message`. */
export function loadAction(action: Action, inputs: JsonObject, step: JsonObject = {}, root: JsonObject = {}) {
  const errors: string[] = [];
  const warnings: string[] = [];
  const locationAt = (path: string): SourceLocation => ({
    path,
    at: (...segments: PathSegment[]) => locationAt([path, ...segments].join('.')),
    error: (message) => void errors.push(`${path}: ${message}`),
    unknownKey: (key, _known, message) => void errors.push(`${path}.${key}: ${message ?? 'unknown key'}`),
    warn: (message) => void warnings.push(`${path}: ${message}`),
  });
  const loaded = action.load(inputs, { location: locationAt('with'), step, root });
  return { errors, warnings, loaded };
}

/** The message of the `Failure` that the work ends in. A success, or any other error, fails the test. */
export async function failureOf(work: Promise<unknown>) {
  try {
    await work;
  } catch (error) {
    if (error instanceof Failure) return error.message;
    throw error;
  }
  throw new Error('expected a Failure, but it succeeded');
}
