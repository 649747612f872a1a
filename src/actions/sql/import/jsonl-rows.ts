import { type ExactJson, exactJsonText, LongNumber, parseExact } from '../../../values/exact-json.ts';
import { Failure } from '../../../values/failure.ts';
import { type Column, Numeral, type Value } from '../drivers/connection.ts';
import type { ImportOptions } from '../inputs.ts';
import { failWith } from '../session.ts';
import { checkedValue } from './check-value.ts';
import { MAX_RECORD_MIB } from './csv-layout.ts';
import type { Row, Table } from './table.ts';

/** Like `csvRows`. A row has the columns that its own keys name, unless `columns` chooses them. */
export async function* jsonlRows(
  text: AsyncIterable<string>,
  table: Table,
  options: ImportOptions,
): AsyncIterable<() => Row> {
  const nulls = new Set(options.null_values);
  const toValue = (data: ExactJson, column: Column): Value => {
    if (data === null || (typeof data === 'string' && nulls.has(data))) return null;
    if (/^jsonb?$/i.test(column.type) && typeof data !== 'string') return exactJsonText(data);
    if (typeof data === 'string') return checkedValue(data, column);
    // Only a column with no type, which SQLite allows, cannot make a number of the digits.
    if (column.type === '' && data instanceof LongNumber) return new Numeral(data.text);
    return typeof data === 'object' ? exactJsonText(data) : data;
  };
  const read = (json: string): Omit<Row, 'line'> => {
    const record = parseExact(json);
    if (!(record instanceof Map)) throw new Failure('it is not a whole JSON object, as each line must be');
    const keys = options.columns.length > 0 ? options.columns : [...record.keys()].sort();
    if (!keys.some((key) => record.has(key))) throw new Failure('no columns found for import');
    const columns = table.select(keys);
    return { columns, values: columns.map((column, at) => toValue(record.get(keys[at] ?? '') ?? null, column)) };
  };
  for await (const [line, json] of numberedLines(text)) {
    if (json.trim() === '') continue;
    yield (): Row => {
      try {
        return { line, ...read(json.trim()) };
      } catch (error) {
        return failWith(`failed to read row on line ${line}`)(error);
      }
    };
  }
}

async function* numberedLines(text: AsyncIterable<string>): AsyncIterable<[number, string]> {
  let number = 1;
  let line = '';
  for await (const piece of text) {
    const [first = '', ...others] = piece.split('\n');
    line += first;
    if (line.length > MAX_RECORD_MIB * 2 ** 20) {
      throw new Failure(`failed to read row on line ${number}: it is over the limit of ${MAX_RECORD_MIB} MiB`);
    }
    for (const next of others) {
      yield [number++, line];
      line = next;
    }
  }
  yield [number, line];
}
