import type { Stats } from 'node:fs';
import type { JsonObject } from '../../values/json.ts';
import type { Attempt } from '../action.ts';

/** A result as JSON text, without its zero counts and its empty strings and lists. */
export function formatReport(fields: JsonObject): string {
  const kept = Object.entries(fields).filter(
    ([, value]) => value !== 0 && value !== '' && !(Array.isArray(value) && value.length === 0),
  );
  return JSON.stringify(Object.fromEntries(kept));
}

export function report(attempt: Attempt, fields: JsonObject): void {
  attempt.stdout(`${formatReport(fields)}\n`);
}

/** The result flag of an action that changes files, such as `copied`. */
export function outcome(flag: string, isDryRun: boolean): JsonObject {
  return isDryRun ? { [flag]: false, dryRun: true } : { [flag]: true };
}

export function describeFile(stats: Stats): JsonObject {
  const [type, letters] = kindOf(stats);
  const special = [...'ugt'].filter((_, index) => stats.mode & (0o4000 >> index)).join('');
  const permissions = [...'rwxrwxrwx'].map((letter, index) => (stats.mode & (0o400 >> index) ? letter : '-'));
  const mode = `${letters + special || '-'}${permissions.join('')}`;
  return { type, size: stats.size, mode, modTime: stats.mtime.toISOString() };
}

/** The letters are those that Go prints, which scripts written for Dagu expect. */
function kindOf(stats: Stats): [type: string, letters: string] {
  if (stats.isFile()) return ['file', ''];
  if (stats.isDirectory()) return ['directory', 'd'];
  if (stats.isSymbolicLink()) return ['symlink', 'L'];
  if (stats.isFIFO()) return ['other', 'p'];
  if (stats.isSocket()) return ['other', 'S'];
  return ['other', stats.isCharacterDevice() ? 'Dc' : 'D'];
}
