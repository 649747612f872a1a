import { findTestFiles } from '../../services/testing/find-tests.ts';
import { initTestFile } from '../../services/testing/init-test.ts';
import { runTestFile, type TestOptions } from '../../services/testing/run-tests.ts';
import { updateTestFile } from '../../services/testing/update-tests.ts';
import { type Entry, entryText, exitCodeOf, jsonReport, junitReport, summaryText } from '../../testing/report.ts';
import { Failure } from '../../values/failure.ts';
import { compilePattern } from '../../values/pattern.ts';
import { parseDuration } from '../../values/time.ts';
import type { Invocation } from '../invocation.ts';
import { print, printError, printJson } from '../print/output.ts';
import { onStopSignal } from '../signals.ts';

export async function test(call: Invocation): Promise<number> {
  const { flags, host, line } = call;
  const format = flags.choice('format', ['text', 'json', 'junit']) ?? 'text';
  const options = optionsOf(call);
  if (flags.has('init')) return init(call, format, options);

  const entries: Entry[] = [];
  for (const path of findTestFiles(host, line.args)) {
    for await (const entry of (flags.has('update') ? updateTestFile : runTestFile)(path, options)) {
      entries.push(entry);
      if (format === 'text') print(entryText(entry));
    }
  }
  if (format === 'json') printJson(jsonReport(entries));
  else print(format === 'junit' ? junitReport(entries) : summaryText(entries));
  return Math.max(exitCodeOf(entries), options.signal?.aborted ? 1 : 0);
}

function optionsOf({ flags, host, program }: Invocation): TestOptions {
  const text = flags.text('timeout') ?? '5m0s';
  const ms = parseDuration(text) ?? 0;
  if (ms <= 0) throw new Failure(`--timeout must be a duration above zero, such as 30s, not "${text}"`);
  const pattern = flags.text('run');
  const stop = new AbortController();
  onStopSignal(() => stop.abort());
  // A run's steps outlive a closed terminal, but nothing would ever take up those of a case.
  process.on('SIGHUP', () => stop.abort());
  const filter = pattern === undefined ? undefined : compilePattern(pattern);
  return { host, program, timeout: { ms, text }, keeps: flags.has('keep'), filter, signal: stop.signal };
}

async function init({ flags, line, target }: Invocation, format: string, options: TestOptions): Promise<number> {
  const clash = ['update', 'run', 'keep'].find((flag) => flags.has(flag)) ?? (format !== 'text' && `format ${format}`);
  if (clash) throw new Failure(`--init cannot be used with --${clash}`);
  if (line.args.length !== 1) throw new Failure('--init takes one workflow');
  const written = await initTestFile(target, options);
  if (typeof written === 'string') print(written);
  else printError(`No file was written, because its case cannot run.\n${entryText(written)}`);
  return typeof written === 'string' ? 0 : exitCodeOf([written]);
}
