import { resolve } from 'node:path';
import { diskFiles, type Files } from '../../process/files.ts';
import { Failure } from '../../values/failure.ts';
import type { Variables } from '../../values/scope.ts';
import { LIMITS, limitMessage } from '../../workflow/limits.ts';
import { readFirstFile } from '../host/first-file.ts';

/** One line, or several if a quoted value spans them. Captures the opening quote, and the value if it is closed. */
const ENTRY =
  /(?:[ \t]*\w[\w. \t-]*[=:][ \t]*(?=(["']))(?:("[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^']*')(?=[ \t]*[#\n]))?)?[^\n]*\n/g;

/** A path at which a dotenv file was looked for, and what was there. */
export interface DotenvFile {
  readonly path: string;
  /** Absent when there was no such file. */
  readonly variables?: Variables;
  /** The workflow lists the file in `dotenv`. The default `.env` is read without being named. */
  readonly isNamed?: boolean;
  /** Why the file exists but could not be read. */
  readonly problem?: string;
}

export interface Dotenv {
  readonly files: readonly DotenvFile[];
  readonly variables: Variables;
  /** These never contain a variable's value. */
  readonly warnings: readonly string[];
}

/**
 * Reads each path under the first of `dirs` that has it. The first path is the `.env` that every workflow gets.
 * The files in `known` are taken as they were, whatever is on disk now.
 */
export function readDotenv(
  paths: readonly string[],
  dirs: readonly string[],
  known: readonly DotenvFile[] = [],
  disk = diskFiles,
): Dotenv {
  const files = new Map<string, DotenvFile>();
  const warnings: string[] = [];
  for (const [index, written] of paths.entries()) {
    for (const path of dirs.map((dir) => resolve(dir, written))) {
      const file = files.get(path) ?? known.find((each) => each.path === path) ?? readDotenvFile(path, disk, warnings);
      files.set(path, { ...file, isNamed: index > 0 });
      if (file.variables) break;
    }
  }
  return { files: [...files.values()], variables: variablesOf([...files.values()]), warnings };
}

/** A later file wins. */
export function variablesOf(files: readonly DotenvFile[]): Variables {
  return new Map(files.flatMap(({ variables }) => [...(variables ?? [])]));
}

/** Steps must not run without a file's values, since they would fall back on defaults that nobody chose. */
export function whyUnreadable(files: readonly DotenvFile[], hasStarted = false): string | undefined {
  const file = files.find(({ problem }) => problem);
  // A run keeps the definition that it started with, so an edit of the workflow would not reach it.
  const wayRound = hasStarted ? 'to go on without it, move it away' : 'to read no .env, write dotenv: []';
  return file && `dotenv: ${file.problem}${file.isNamed ? '' : ` (${wayRound})`}`;
}

export function readDotenvFile(path: string, disk: Files, warnings: string[] = []): DotenvFile {
  try {
    const file = readFirstFile(path, ['/'], disk);
    const warn = (line: number, message: string): void => void warnings.push(`${path}:${line}: ${message}`);
    return { path, variables: file && parseFile(file, warn) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { path, variables: new Map(), problem: error.message };
  }
}

/** Entry by entry, since the library tells neither which lines it passed over nor how a value was quoted. */
function parseFile(
  { path, text }: { path: string; text: string },
  warn: (line: number, message: string) => void,
): Variables {
  const variables = new Map<string, string>();
  let nextLine = 1;
  let inserted = 0;
  for (const [entry, quote, closed] of `${text.replace(/\r\n?/g, '\n')}\n`.matchAll(ENTRY)) {
    const line = nextLine;
    nextLine += entry.split('\n').length - 1;
    if (/^\s*(#|$)/.test(entry)) continue;
    const isWhole = !quote || closed !== undefined;
    const [name, value] = (isWhole && parseEntry(entry)) || [];
    if (name === undefined || value === undefined) {
      warn(line, isWhole ? 'skipped: expected NAME=value' : 'skipped: the value has an unmatched quote');
      continue;
    }
    const earlier = (used: string): string => {
      const found = variables.get(used);
      if (found === undefined) {
        warn(line, `${name} uses a variable that no earlier line sets; for a literal $, use single quotes`);
      }
      inserted += found?.length ?? 0;
      if (inserted <= LIMITS['env expansion'].max) return found ?? '';
      throw new Failure(`${path}:${line}: ${name} ${limitMessage('env expansion')}`);
    };
    variables.set(name, quote === "'" ? value : expand(value, quote === '"', earlier));
  }
  return variables;
}

/**
 * Dagu's files follow godotenv, where the library would cut `a#b` short, unquote backticks and misread `\\n`. Those
 * characters pass through it percent-encoded.
 */
function parseEntry(entry: string): [string, string] | undefined {
  const { parse } = require('dotenv') as typeof import('dotenv');
  const shielded = entry.replace(/\\["\\]|[%`\\]|(?<![\s"'])#/g, encodeURIComponent);
  const [parsed] = Object.entries(parse(shielded, { fast: true }));
  return parsed && [parsed[0], decodeURIComponent(parsed[1])];
}

/** As godotenv does: only upper-case names expand, only from earlier entries of the file, and an unset one is empty. */
function expand(value: string, hasEscapes: boolean, earlier: (name: string) => string): string {
  const piece = /\\([\s\S])|\$\{([A-Z0-9_]+)\}|\$([A-Z0-9_]+)/g;
  return value.replace(piece, (written, escaped?: string, braced?: string, bare?: string) => {
    if (escaped === undefined) return earlier(braced ?? bare ?? '');
    if (!hasEscapes) return escaped === '$' ? '$' : written;
    return escaped === 'n' ? '\n' : escaped === 'r' ? '\r' : escaped;
  });
}
