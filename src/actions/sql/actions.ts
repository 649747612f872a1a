import { Failure } from '../../values/failure.ts';
import type { JsonObject } from '../../values/json.ts';
import type { SourceLocation } from '../../workflow/problem.ts';
import type { Action } from '../action.ts';
import { defineAction } from '../define-action.ts';
import { importInputs, queryInputs } from './inputs.ts';
import { planScript, withConsts } from './text/plan.ts';
import type { Dialect } from './text/tokens.ts';

export const FILE_PREFIX = 'file://';

const DATABASES = [
  { dialect: 'postgres', title: 'PostgreSQL' },
  { dialect: 'sqlite', title: 'SQLite' },
] as const;

export const sqlActions: readonly Action[] = DATABASES.flatMap(({ dialect, title }) => [
  defineAction({
    name: `${dialect}.query`,
    description: `Runs SQL on a ${title} database, and writes the rows.`,
    inputs: queryInputs,
    unresolved: 'fail',
    check(written, { location }): void {
      checkConnection({ transaction: false, ...written }, dialect, location);
      checkQuery(written, dialect, location);
    },
    run: async (given, attempt) => (await import('./run-query.ts')).runQuery(dialect, given, attempt),
  }),
  defineAction({
    name: `${dialect}.import`,
    description: `Loads a CSV, TSV or JSON Lines file into a ${title} table.`,
    inputs: importInputs,
    unresolved: 'fail',
    check: (written, { location }): void => checkConnection(written, dialect, location),
    run: async (given, attempt) => (await import('./import/run-import.ts')).runImport(dialect, given, attempt),
  }),
]);

/** A lock or an isolation level that did nothing would leave a step unprotected. */
function checkConnection(written: JsonObject, dialect: Dialect, location: SourceLocation): void {
  const [other, own] = dialect === 'sqlite' ? ['advisory_lock', 'file_lock'] : ['file_lock', 'advisory_lock'];
  if (written[other]) location.at(other).error(`${dialect} has no ${other}; use ${own}`);
  if (written.transaction === false && (written.isolation_level ?? 'default') !== 'default') {
    location.at('isolation_level').error('with.isolation_level needs transaction: true');
  }
}

function checkQuery({ query }: JsonObject, dialect: Dialect, location: SourceLocation): void {
  if (typeof query !== 'string' || query.startsWith(FILE_PREFIX)) return;
  try {
    // Any const will do here, and this one lets it begin a statement that has parameters.
    const sql = withConsts(query, () => 'SELECT');
    planScript(sql, dialect, () => false);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    location.at('query').error(error.message);
  }
}
