import { Failure } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';
import { readFirstFile } from './first-file.ts';

/** One line, or several if a quoted value spans them. Captures the opening quote, and the value if it is closed. */
const ENTRY =
  /(?:[ \t]*\w[\w. \t-]*[=:][ \t]*(?=(["']))(?:("[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^']*')(?=[ \t]*[#\n]))?)?[^\n]*\n/g;

/** Reads the files in order; a later one wins. No warning shows a value. */
export function readDotenv(
  paths: readonly string[],
  dirs: readonly string[],
): { variables: Map<string, string>; warnings: string[] } {
  const variables = new Map<string, string>();
  const warnings: string[] = [];
  const seen = new Set<string>();
  for (const path of paths) {
    try {
      const file = readFirstFile(path, dirs);
      if (!file || seen.has(file.path)) continue;
      seen.add(file.path);
      const warn = (line: number, message: string): void => void warnings.push(`${file.path}:${line}: ${message}`);
      for (const [name, value] of parseFile(file.text, warn)) variables.set(name, value);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      warnings.push(`dotenv file skipped: ${error.message}`);
    }
  }
  return { variables, warnings };
}

/** Entry by entry, since the library tells neither which lines it passed over nor how a value was quoted. */
function parseFile(text: string, warn: (line: number, message: string) => void): Variables {
  const variables = new Map<string, string>();
  let nextLine = 1;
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
    const onUnset = (): void =>
      warn(line, `${name} uses a variable that no earlier line sets; for a literal $, use single quotes`);
    variables.set(name, quote === "'" ? value : expand(value, quote === '"', variables, onUnset));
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
function expand(value: string, hasEscapes: boolean, earlier: Variables, onUnset: () => void): string {
  const piece = /\\([\s\S])|\$\{([A-Z0-9_]+)\}|\$([A-Z0-9_]+)/g;
  return value.replace(piece, (written, escaped?: string, braced?: string, bare?: string) => {
    if (escaped === undefined) {
      const found = earlier.get(braced ?? bare ?? '');
      if (found === undefined) onUnset();
      return found ?? '';
    }
    if (!hasEscapes) return escaped === '$' ? '$' : written;
    return escaped === 'n' ? '\n' : escaped === 'r' ? '\r' : escaped;
  });
}
