import type { Json } from '../../../values/json.ts';

/** A number as its digits, which a double might round. */
export class Numeral {
  constructor(readonly text: string) {}

  /** Its value, if it is an integer that fits in this many bits. */
  integer(bits: number): bigint | undefined {
    const value = /^-?\d+$/.test(this.text) ? BigInt(this.text) : undefined;
    return value !== undefined && BigInt.asIntN(bits, value) === value ? value : undefined;
  }
}

export type Cell = null | boolean | string | Numeral;
export type Value = Cell | number | Uint8Array | Json[];

export interface Statement {
  /** SQL text, and indexes into `values`. */
  readonly pieces: readonly (string | number)[];
  readonly values: readonly Value[];
}

/** Some of a statement's rows. A statement gives at least one batch, even with no rows or no columns. */
export interface Batch {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
  /** The rows that a statement with no result changed. */
  readonly affected: number;
}

export interface Column {
  readonly name: string;
  /** As declared. */
  readonly type: string;
  readonly isKey: boolean;
  /** PostgreSQL reads `Infinity` and `NaN`, where SQLite would keep them as text. */
  readonly holdsInfinity: boolean;
}

export type Isolation = 'default' | 'read_committed' | 'repeatable_read' | 'serializable';

/** A database's own errors are thrown as a `Failure`. The signal that it was opened with makes every call throw. */
export interface Connection {
  /** Fetches a batch only when it is asked for one. Leaving the loop early ends the statement. */
  run(statement: Statement): AsyncIterable<Batch>;
  begin(isolation: Isolation): Promise<void>;
  isInTransaction(): boolean;
  /** A query for the name, the type and the primary key flag of each column of `[table]` or `[schema, table]`. */
  columnsQuery(table: readonly string[]): Statement;
  /** Ends whatever is running, and rolls back what is not committed. */
  close(): Promise<void>;
}

export const BATCH_ROWS = 500;

export function plain(sql: string): Statement {
  return { pieces: [sql], values: [] };
}

/** Runs a statement whose result is small. */
export async function execute(connection: Connection, statement: Statement): Promise<Omit<Batch, 'columns'>> {
  const batches: Batch[] = [];
  for await (const batch of connection.run(statement)) batches.push(batch);
  return { rows: batches.flatMap(({ rows }) => rows), affected: batches.at(-1)?.affected ?? 0 };
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
