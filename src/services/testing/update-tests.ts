import { readFileSync, realpathSync, statSync } from 'node:fs';
import { diskFiles } from '../../process/files.ts';
import type { CaseReport, Entry } from '../../testing/report.ts';
import { updateCase } from '../../testing/update.ts';
import { planFor, runCase } from './run-case.ts';
import { loadSuite, runTestFile, type TestOptions } from './run-tests.ts';

type Note = Pick<CaseReport, 'update' | 'update_kept'>;

/** Rewrites a file's expectations to what its runs give, and yields the reports of the rewritten cases. */
export async function* updateTestFile(path: string, options: TestOptions): AsyncGenerator<Entry> {
  const before = readFileSync(path, 'utf8');
  const suite = loadSuite(path, options.host);
  if ('errors' in suite) return yield suite;
  const { file, tests, loaded } = suite;
  const reports = new Map<string, CaseReport>();
  let text = before;
  for (const [index, testCase] of tests.cases.entries()) {
    if (options.signal?.aborted) return;
    if (options.filter?.test(testCase.name) === false) continue;
    const { report, unlisted } = await runCase(planFor(tests, testCase, loaded), loaded, options);
    const edit = unlisted
      ? updateCase(text, index, report.failures ?? [], unlisted)
      : { kept: report.result === 'invalid' ? 'the case is invalid' : 'the run did not finish' };
    const note: Note =
      typeof edit === 'string'
        ? { update: edit === text ? 'unchanged' : 'updated' }
        : { update: 'kept', update_kept: edit.kept };
    reports.set(testCase.name, { file, ...report, ...note });
    if (typeof edit === 'string') text = edit;
  }
  if (options.signal?.aborted) return;
  if (text !== before && readFileSync(path, 'utf8') !== before) {
    const note = { result: 'fail', update: 'kept', update_kept: 'the file was edited meanwhile' } as const;
    return yield* [...reports.values()].map((report) =>
      report.update === 'updated' ? { ...report, ...note } : report,
    );
  }
  if (text !== before) diskFiles.replace(realpathSync(path), text, { mode: statSync(path).mode & 0o777 });
  const isUpdated = (name: string): boolean => reports.get(name)?.update === 'updated';
  // Only the rewritten cases run again.
  for await (const entry of runTestFile(path, { ...options, filter: { test: isUpdated } })) {
    if ('name' in entry) reports.set(entry.name, { ...entry, update: 'updated' });
    else yield entry;
  }
  yield* reports.values();
}
