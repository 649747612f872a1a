import type { Compilable, CompiledQuery, QueryResult } from 'kysely';
import type { Database } from './tables.ts';

/** By the class of a database's adapter, since each dialect spells a query its own way, and then by name. */
const compiled = new Map<unknown, Map<string, CompiledQuery>>();

/** Compiles a query once, for those that every step makes. `parameters` replace the values that it was built with. */
export function executeAgain(
  db: Database,
  name: string,
  build: () => Compilable,
  parameters: readonly unknown[],
): Promise<QueryResult<unknown>> {
  const dialect = db.getExecutor().adapter.constructor;
  const queries = compiled.get(dialect) ?? new Map<string, CompiledQuery>();
  const query = queries.get(name) ?? build().compile();
  compiled.set(dialect, queries.set(name, query));
  return db.executeQuery({ ...query, parameters });
}
