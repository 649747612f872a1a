import { Failure } from '../../../values/failure.ts';
import { type Column, quoteName, type Statement } from '../drivers/connection.ts';
import type { ImportOptions } from '../inputs.ts';
import type { Dialect } from '../text/tokens.ts';
import type { Row, Table } from './table.ts';

/** SQLite's limit on the parameters of a statement, which is the lower one. */
const MAX_VALUES = 32766;
const MAX_BATCH_LENGTH = 4 * 2 ** 20;

/** Groups rows into `INSERT` statements. */
export class Inserts {
  private readonly key: readonly Column[];
  private readonly updated: readonly Column[];

  constructor(
    private readonly table: Table,
    private readonly options: ImportOptions,
    dialect: Dialect,
  ) {
    const named = (list: readonly string[]): Column[] =>
      table.select(list.flatMap((item) => (table.find(item) ? [item] : item.replace(/[()"]/g, '').split(','))));
    const needsKey = options.on_conflict === 'replace' && dialect === 'postgres';
    const target = named(options.conflict_target);
    this.key = target.length === 0 && needsKey ? table.columns.filter(({ isKey }) => isKey) : target;
    this.updated = named(options.update_columns);
    if (needsKey && this.key.length === 0) {
      throw new Failure(`on_conflict: replace needs conflict_target, since ${table.name} has no primary key`);
    }
  }

  /** Each batch has one set of columns. PostgreSQL refuses to replace a row twice in one, so none repeats a key. */
  async *batches(rows: AsyncIterable<Row>): AsyncIterable<Row[]> {
    let batch: Row[] = [];
    let length = 0;
    const keys = new Set<string>();
    for await (const row of rows) {
      const key = this.keyOf(row);
      const isFull =
        batch.length >= this.options.batch_size ||
        (batch.length + 1) * row.values.length > MAX_VALUES ||
        length > MAX_BATCH_LENGTH;
      if (batch[0] && (isFull || keys.has(key) || !haveSameColumns(batch[0], row))) {
        yield batch;
        batch = [];
        length = 0;
        keys.clear();
      }
      batch.push(row);
      if (key) keys.add(key);
      for (const value of row.values)
        if (typeof value === 'string' || value instanceof Uint8Array) length += value.length;
    }
    if (batch.length > 0) yield batch;
  }

  statement(batch: readonly Row[]): Statement {
    const columns = batch[0]?.columns ?? [];
    const values = batch.flatMap((row) => row.values);
    const list = values.flatMap((_, index) => [index % columns.length ? ',' : index ? '),(' : '(', index]);
    const start = `INSERT INTO ${this.table.name} (${namesOf(columns)}) VALUES `;
    return { pieces: [start, ...list, ')', this.conflictClause(columns)], values };
  }

  private keyOf({ columns, values }: Row): string {
    const isWhole = this.options.on_conflict === 'replace' && this.key.every((column) => columns.includes(column));
    return isWhole ? this.key.map((column) => values[columns.indexOf(column)]).join('\0') : '';
  }

  /** SQLite's `OR IGNORE` would also drop rows that break a check, and `OR REPLACE` would delete dependent rows. */
  private conflictClause(columns: readonly Column[]): string {
    const { on_conflict: policy } = this.options;
    if (policy === 'error') return '';
    const absent = this.updated.find((column) => !columns.includes(column));
    if (absent) throw new Failure(`update_columns names ${absent.name}, which the file does not have`);
    const isKey = (column: Column): boolean => (this.key.length > 0 ? this.key.includes(column) : column.isKey);
    const updated = this.updated.length > 0 ? this.updated : columns.filter((column) => !isKey(column));
    const sets = updated.map(({ name }) => `${quoteName(name)} = excluded.${quoteName(name)}`);
    const action = policy === 'replace' && sets.length > 0 ? `UPDATE SET ${sets.join(', ')}` : 'NOTHING';
    return ` ON CONFLICT ${this.key.length > 0 ? `(${namesOf(this.key)}) ` : ''}DO ${action}`;
  }
}

function namesOf(columns: readonly Column[]): string {
  return columns.map(({ name }) => quoteName(name)).join(', ');
}

function haveSameColumns({ columns: a }: Row, { columns: b }: Row): boolean {
  return a.length === b.length && a.every((column, index) => column === b[index]);
}
