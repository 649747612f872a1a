import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { isWithin } from '../../actions/paths.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import { readWorkflowText } from '../../runtime/definition/source.ts';
import type { Host } from '../../runtime/host/host.ts';
import type { Entry, InvalidFile } from '../../testing/report.ts';
import { parseTestFile, type TestFile } from '../../testing/test-file.ts';
import { Failure } from '../../values/failure.ts';
import type { Pattern } from '../../values/pattern.ts';
import { type CaseOptions, planFor, runCase } from './run-case.ts';

export interface TestOptions extends CaseOptions {
  readonly filter?: Pick<Pattern, 'test'>;
}

export interface Suite {
  readonly path: string;
  /** The path as reports show it. */
  readonly file: string;
  readonly tests: TestFile;
  readonly loaded: LoadedWorkflow;
}

/** Runs one test file's cases, and yields each report as it comes. */
export async function* runTestFile(path: string, options: TestOptions): AsyncGenerator<Entry> {
  const suite = loadSuite(path, options.host);
  if ('errors' in suite) return yield suite;
  const { file, tests, loaded } = suite;
  for (const testCase of tests.cases) {
    if (options.signal?.aborted) return;
    if (options.filter?.test(testCase.name) === false) continue;
    yield { file, ...(await runCase(planFor(tests, testCase, loaded), loaded, options)).report };
  }
}

export function loadSuite(path: string, host: Host): Suite | InvalidFile {
  const file = shownPath(path, host);
  const invalid = (messages: readonly string[]): InvalidFile => ({
    file,
    errors: messages.map((message) => ({ message })),
  });
  try {
    const tests = parseTestFile(file, readWorkflowText(path) ?? '');
    if ('errors' in tests) return invalid(tests.errors);
    return { path, file, tests, loaded: pinDefinition(workflowOf(path, tests), host) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return invalid([error.message]);
  }
}

function workflowOf(path: string, { dag }: TestFile): string {
  if (dag !== undefined) return resolve(dirname(path), dag);
  const stem = path.replace(/\.test\.ya?ml$/, '');
  return !existsSync(`${stem}.yaml`) && existsSync(`${stem}.yml`) ? `${stem}.yml` : `${stem}.yaml`;
}

export function shownPath(path: string, { cwd }: Host): string {
  return isWithin(cwd, path) ? relative(cwd, path) : path;
}
