import type { Json } from '../values/json.ts';
import { escapeHtml } from '../values/text.ts';
import type { Mismatch } from './compare.ts';
import type { CaseError } from './plan.ts';
import type { Notification } from './test-file.ts';

/** As `--format json` prints it. */
export interface CaseReport {
  readonly file: string;
  readonly name: string;
  readonly result: 'pass' | 'fail' | 'invalid';
  readonly duration_ms?: number;
  readonly failures?: readonly Mismatch[];
  /** Why the run failed, where the case did not expect that. */
  readonly run_error?: string;
  readonly errors?: readonly CaseError[];
  readonly fix?: string;
  readonly file_fix?: string;
  readonly default_mocked?: readonly string[];
  /** Where each of the case's lists of answers was left unfinished. */
  readonly unused?: readonly string[];
  readonly auto_approved?: readonly string[];
  readonly notifications?: readonly Notification[];
  readonly case_dir?: string;
  readonly update?: 'updated' | 'unchanged' | 'kept';
  readonly update_kept?: string;
}

export interface InvalidFile {
  readonly file: string;
  readonly errors: readonly CaseError[];
}

export type Entry = CaseReport | InvalidFile;

/** These mean that the run did not finish, so nothing was compared. Their `actual` says why. */
const UNFINISHED = ['timeout', 'limit', 'error'];

function isCase(entry: Entry): entry is CaseReport {
  return 'name' in entry;
}

function resultOf(entry: Entry): CaseReport['result'] {
  return isCase(entry) ? entry.result : 'invalid';
}

export function exitCodeOf(entries: readonly Entry[]): number {
  const results = new Set(entries.map(resultOf));
  return results.has('invalid') ? 2 : Number(results.has('fail'));
}

export function entryText(entry: Entry): string {
  const time = isCase(entry) && entry.duration_ms !== undefined ? ` (${(entry.duration_ms / 1000).toFixed(2)}s)` : '';
  const header = `${resultOf(entry).toUpperCase()} ${entry.file}${isCase(entry) ? `: ${entry.name}` : ''}${time}`;
  return [header, ...detailsOf(entry).flatMap((detail) => indented(detail))].join('\n');
}

function indented(text: string): string[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => `  ${line}`);
}

function detailsOf(entry: Entry): string[] {
  const errors = entry.errors?.map(({ source, message }) => (source ? `${source}: ${message}` : message)) ?? [];
  if (!isCase(entry)) return errors;
  const { failures = [], notifications = [], fix, file_fix: fileFix, update } = entry;
  return [
    ...errors,
    fix && ['fix, ready to paste:', ...indented(fix)].join('\n'),
    fileFix && ['fix for the test file, ready to paste:', ...indented(fileFix)].join('\n'),
    ...failures.map(describeMismatch),
    entry.run_error && `the run's error: ${entry.run_error}`,
    entry.default_mocked && `default mock: ${entry.default_mocked.join(', ')}`,
    entry.unused && `never used: ${entry.unused.join(', ')}`,
    entry.auto_approved && `approved automatically: ${entry.auto_approved.join(', ')}`,
    ...notifications.map(({ kind, to = [] }) => `notification ${kind}: ${to.join(', ')}`),
    entry.case_dir && `case directory ${entry.case_dir}`,
    update && `expect ${update}${entry.update_kept ? `: ${entry.update_kept}` : ''}`,
  ].filter((line): line is string => Boolean(line));
}

function describeMismatch({ step, item, field, expected, actual }: Mismatch): string {
  if (UNFINISHED.includes(field)) return `${field}: ${actual}`;
  const shown = (value: Json | undefined): string => {
    if (value === undefined) return 'nothing';
    return field === 'status' ? String(value) : JSON.stringify(value);
  };
  const [, text, test] = /^(stdout|stderr|prompt|called_with\.run)\.(contains|matches)$/.exec(field) ?? [];
  const name = step && field === 'status' ? undefined : (text ?? field.replace(/^outputs\./, 'output '));
  const subject = [step && `step ${step}`, item && `(item ${item})`, name].filter(Boolean).join(' ');
  const verb = test === 'contains' ? 'contain' : 'match';
  if (field === 'called_with') return `${subject}: expected a call, got none`;
  if (!text) return `${subject}: expected ${shown(expected)}, got ${shown(actual)}`;
  if (text.startsWith('std'))
    return `${subject}: does not ${verb} ${shown(expected)}${actual === undefined ? '; the step never ran' : ''}`;
  return `${subject}: expected to ${verb} ${shown(expected)}, got ${shown(actual)}`;
}

export function summaryText(entries: readonly Entry[]): string {
  const cases = entries.filter(isCase);
  const count = (result: string): number => cases.filter((each) => each.result === result).length;
  const files = entries.length - cases.length;
  return [
    `${cases.length} ${cases.length === 1 ? 'case' : 'cases'}: ${count('pass')} passed, ${count('fail')} failed`,
    ...(count('invalid') > 0 ? [`${count('invalid')} invalid`] : []),
    ...(files > 0 ? [`${files} invalid ${files === 1 ? 'file' : 'files'}`] : []),
  ].join(', ');
}

export function jsonReport(entries: readonly Entry[]): object {
  const files = entries.filter((entry) => !isCase(entry));
  return { cases: entries.filter(isCase), invalid_files: files.length > 0 ? files : undefined };
}

export function junitReport(entries: readonly Entry[]): string {
  const suites = [...new Set(entries.map(({ file }) => file))].flatMap((file) => {
    const own = entries.filter((entry) => entry.file === file);
    return [`  <testsuite name="${xml(file)}" ${totals(own)}>`, ...own.map(junitCase), '  </testsuite>'];
  });
  return ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites ${totals(entries)}>`, ...suites, '</testsuites>'].join(
    '\n',
  );
}

function junitCase(entry: Entry): string {
  const opening = `    <testcase name="${xml(isCase(entry) ? entry.name : entry.file)}" classname="${xml(entry.file)}" time="${seconds([entry])}"`;
  if (resultOf(entry) === 'pass') return `${opening}/>`;
  const tag = resultOf(entry) === 'fail' ? 'failure' : 'error';
  const details = detailsOf(entry).join('\n');
  return `${opening}>\n      <${tag} message="${xml(details.split('\n')[0] ?? '')}">${xml(details)}</${tag}>\n    </testcase>`;
}

function totals(entries: readonly Entry[]): string {
  const count = (result: string): number => entries.filter((entry) => resultOf(entry) === result).length;
  return `tests="${entries.length}" failures="${count('fail')}" errors="${count('invalid')}" time="${seconds(entries)}"`;
}

function seconds(entries: readonly Entry[]): string {
  return (entries.filter(isCase).reduce((sum, entry) => sum + (entry.duration_ms ?? 0), 0) / 1000).toFixed(3);
}

/** XML has no way to write most control characters. */
function xml(text: string): string {
  return escapeHtml(text).replace(/[^\t\n\r\x20-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu, '\uFFFD');
}
