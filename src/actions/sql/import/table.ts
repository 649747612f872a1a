import { Failure } from '../../../values/failure.ts';
import { type Column, type Connection, execute, Numeral, quoteName, type Value } from '../drivers/connection.ts';
import type { Dialect } from '../text/tokens.ts';

/** One record of a file, with a value for each of `columns`. */
export interface Row {
  readonly line: number;
  readonly columns: readonly Column[];
  readonly values: readonly Value[];
}

const NAME = '("(?:[^"]|"")+"|[^."]+)';
const TABLE_NAME = new RegExp(`^(?:${NAME}\\.)?${NAME}$`);

export class Table {
  private readonly byName = new Map<string, Column | undefined>();

  constructor(
    /** Quoted, for use in SQL. */
    readonly name: string,
    readonly columns: readonly Column[],
  ) {
    for (const column of columns) {
      const key = loosely(column.name);
      this.byName.set(key, this.byName.has(key) ? undefined : column);
    }
    for (const column of columns) this.byName.set(column.name, column);
  }

  static async describe(written: string, connection: Connection, dialect: Dialect): Promise<Table> {
    const parts = (TABLE_NAME.exec(written.trim())?.slice(1) ?? [written])
      .filter((part) => part !== undefined)
      .map((part) => (/^".+"$/s.test(part) ? part.slice(1, -1).replaceAll('""', '"') : part));
    const name = parts.map(quoteName).join('.');
    const { rows } = await execute(connection, connection.columnsQuery(parts));
    if (rows.length === 0) throw new Failure(`the table ${name} does not exist`);
    const columns = rows.map(([column, type, key]) => ({
      name: String(column),
      type: String(type),
      isKey: key instanceof Numeral ? key.text === '1' : key === true,
      holdsInfinity: dialect === 'postgres',
    }));
    return new Table(name, columns);
  }

  /** The column with this name, or else the only one that differs from it just in case and spacing. */
  find(name: string): Column | undefined {
    return this.byName.get(name) ?? this.byName.get(loosely(name));
  }

  /** The columns with these names, each of which must exist and be named once. */
  select(names: readonly string[]): Column[] {
    const found = new Set<Column>();
    for (const name of names) {
      const column = this.find(name);
      const known = (): string => this.columns.map((each) => each.name).join(', ');
      if (!column) throw new Failure(`${this.name} has no column ${brief(name)} (it has ${known()})`);
      if (found.has(column)) throw new Failure(`the column ${brief(name)} is named twice`);
      found.add(column);
    }
    return [...found];
  }
}

function loosely(name: string): string {
  return name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '_');
}

/** A piece of a file, for a message. */
export function brief(text: string): string {
  return JSON.stringify(text.length > 200 ? `${text.slice(0, 200)}...` : text);
}
