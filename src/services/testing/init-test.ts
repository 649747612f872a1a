import { existsSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { dump } from 'js-yaml';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import type { CaseReport } from '../../testing/report.ts';
import type { TestCase, TestFile } from '../../testing/test-file.ts';
import { Failure } from '../../values/failure.ts';
import { fileMeantBy, testFilesBeside } from './find-tests.ts';
import { type CaseOptions, planFor, runCase } from './run-case.ts';
import { shownPath } from './run-tests.ts';

/** Writes a workflow's first test file, and returns its path. If its one case cannot run, it returns that report. */
export async function initTestFile(target: string, options: CaseOptions): Promise<string | CaseReport> {
  const { host } = options;
  const loaded = pinDefinition(fileMeantBy(host, target), host);
  const paths = testFilesBeside(loaded.file);
  const existing = paths.find((path) => existsSync(path));
  if (existing) throw new Failure(`${shownPath(existing, host)} exists already, and is never overwritten`);

  const probe: TestCase = { name: 'initial', expect: { status: 'succeeded' } };
  const { precondition, ...setting } = planFor({ cases: [] }, probe, loaded).fix;
  const testCase = { ...probe, ...(precondition && { precondition }) } as TestCase;
  const { report, unlisted } = await runCase(planFor({ ...setting, cases: [] }, testCase, loaded), loaded, options);
  if (!unlisted) return { file: shownPath(paths[0], host), ...report };

  const { expect: _, ...head } = testCase;
  const expect = { status: String(report.failures?.[0]?.actual ?? 'succeeded'), steps: Object.fromEntries(unlisted) };
  // The default is the `.yaml` of that stem, which may be another workflow.
  const dag = !loaded.file.endsWith('.yaml') && { dag: basename(loaded.file) };
  const tests: TestFile = { ...dag, ...setting, cases: [{ ...head, expect }] };
  writeFileSync(paths[0], dump(tests, { lineWidth: -1 }), { flag: 'wx' });
  return shownPath(paths[0], host);
}
