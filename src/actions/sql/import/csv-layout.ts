import type { Options } from 'csv-parse';
import { parse } from 'csv-parse/sync';
import { Failure } from '../../../values/failure.ts';
import type { Column } from '../drivers/connection.ts';
import type { ImportOptions } from '../inputs.ts';
import type { Table } from './table.ts';

/** How a file's fields map to a table. */
export interface Layout {
  readonly delimiter: string;
  /** The header has a space after each delimiter, so such spaces are not data. */
  readonly isSpaced: boolean;
  /** The number of records before the data, blank ones included. */
  readonly dataStart: number;
  /** The number of records above the header that are not blank. */
  readonly titles: number;
  readonly header: readonly string[];
  /** By the position of the field. None for a field that is left out. */
  readonly columns: readonly (Column | undefined)[];
}

export const MAX_RECORD_MIB = 16;
const HEADER_SEARCH_ROWS = 20;
const DELIMITERS = [',', ';', '\t', '|'];

export function csvOptions(delimiter: string, isSpaced = false): Options {
  return {
    delimiter,
    ltrim: isSpaced,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    max_record_size: MAX_RECORD_MIB * 2 ** 20,
  };
}

export function isBlank(field: string): boolean {
  return field.trim() === '';
}

interface Candidate {
  readonly delimiter: string;
  readonly index: number;
  readonly titles: number;
  readonly fields: readonly string[];
  readonly names: readonly string[];
}

/** Finds the delimiter and the header in the start of a file. The table's own columns tell which reading is right. */
export function findLayout(start: string, table: Table, options: ImportOptions, usual: string): Layout {
  const delimiters = options.delimiter ? [options.delimiter] : [...new Set([usual, ...DELIMITERS])];
  const candidates = delimiters.flatMap((delimiter) => candidatesIn(start, delimiter));
  if (candidates.length === 0) throw new Failure('no columns found for import: the file is empty, or a quote is open');
  const given = options.columns.length > 0 ? table.select(options.columns) : undefined;
  if (!options.has_header) {
    const columns = given ?? table.columns;
    const fitting = candidates.find(({ titles, fields }) => titles === 0 && fields.length === columns.length);
    return {
      delimiter: fitting?.delimiter ?? delimiters[0] ?? usual,
      isSpaced: false,
      dataStart: 0,
      titles: 0,
      header: [],
      columns,
    };
  }
  const { delimiter, index, titles, fields } = findHeader(candidates, table, given);
  const isSpaced = fields.length > 1 && fields.slice(1).every((field) => field.startsWith(' '));
  const columns = given ? chosenColumns(fields, table, given) : namedColumns(fields, table);
  return { delimiter, isSpaced, dataStart: index + 1, titles, header: fields, columns };
}

function namedColumns(header: readonly string[], table: Table): Layout['columns'] {
  const columns = table.select(header.filter((field) => !isBlank(field)));
  return header.map((field) => (isBlank(field) ? undefined : columns.shift()));
}

/** `columns` picks fields by name from a header that has them all and more. Otherwise it names each field in turn. */
function chosenColumns(header: readonly string[], table: Table, given: readonly Column[]): Layout['columns'] {
  const picked = header.map((field) => given.find((column) => column === table.find(field)));
  if (!given.every((column) => picked.includes(column))) return given;
  if (picked.filter(Boolean).length > given.length) throw new Failure('the header names a column twice');
  if (header.length > given.length || picked.every((column, index) => column === given[index])) return picked;
  throw new Failure("columns has the header's names in another order; leave it out to import by name");
}

function findHeader(candidates: readonly Candidate[], table: Table, given?: readonly Column[]): Candidate {
  const matches = ({ names }: Candidate): number => names.filter((name) => table.find(name)).length;
  // One word below the first row may as well be data.
  const byName = candidates.filter((row) => matches(row) > (row.titles > 0 ? 1 : 0));
  const [best] = byName.sort((a, b) => matches(b) - matches(a) || a.titles - b.titles);
  if (!given) return best ?? (candidates[0] as Candidate);
  if (best && given.every((column) => best.names.some((name) => table.find(name) === column))) return best;
  // The header's names are to be replaced, so only its shape can tell it from a title, which fills one field.
  const isTitle = ({ names, fields }: Candidate): boolean =>
    given.length > 1 && names.length === 1 && names[0] === fields[0];
  const firsts = candidates.filter((row) =>
    candidates.every((other) => other.delimiter !== row.delimiter || other.index >= row.index || isTitle(other)),
  );
  const header = firsts.find(
    (row) => !isTitle(row) && row.fields.length >= given.length && row.names.length <= given.length,
  );
  if (!header) throw new Failure(`columns has ${given.length} names, and the file has no header with as many fields`);
  return header;
}

function candidatesIn(start: string, delimiter: string): Candidate[] {
  const records: string[][] = [];
  const keep = (record: string[]): string[] => {
    records.push(record);
    return record;
  };
  try {
    parse(start, { ...csvOptions(delimiter), to: HEADER_SEARCH_ROWS, on_record: keep });
  } catch {
    // The start may end inside a quote, or this may be the wrong delimiter. A real fault shows when the rows are read.
  }
  return records
    .map((fields, index) => ({ delimiter, index, fields, names: fields.filter((field) => !isBlank(field)) }))
    .filter(({ names }) => names.length > 0)
    .map((candidate, titles) => ({ ...candidate, titles }));
}
