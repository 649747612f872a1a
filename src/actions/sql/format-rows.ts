import { type Cell, Numeral } from './drivers/connection.ts';
import type { QueryInputs } from './inputs.ts';
import { NULL_TEXTS } from './null-texts.ts';

/** Writes one result as text, a row at a time. */
export interface RowFormat {
  readonly start: string;
  row(cells: readonly Cell[], index: number): string;
  end(count: number): string;
}

type Options = Pick<QueryInputs, 'output_format' | 'headers' | 'null_string'>;

export function rowFormat(columns: readonly string[], options: Options): RowFormat {
  if (options.output_format === 'csv') {
    const line = (cells: readonly Cell[]): string =>
      // A row of one empty field would be an empty line, which readers skip.
      `${cells.map((cell) => csvField(cell, options.null_string)).join(',') || '""'}\n`;
    return { start: options.headers ? line(columns) : '', row: line, end: () => '' };
  }
  const keys = distinctNames(columns)
    .map((name, index) => ({ name, index, text: JSON.stringify(name) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const members = (cells: readonly Cell[], colon: string): string[] =>
    keys.map(({ text, index }) => text + colon + jsonValue(cells[index] ?? null));
  if (options.output_format === 'jsonl') {
    return { start: '', row: (cells) => `{${members(cells, ':').join(',')}}\n`, end: () => '' };
  }
  return {
    start: '[',
    row: (cells, index) => `${index > 0 ? ',' : ''}\n  {\n    ${members(cells, ': ').join(',\n    ')}\n  }`,
    end: (count) => (count > 0 ? '\n]\n' : ']\n'),
  };
}

/** A second `id` becomes `id_2`, or the next such name that no column has. */
function distinctNames(columns: readonly string[]): string[] {
  const taken = new Set(columns);
  return columns.map((name, index) => {
    if (columns.indexOf(name) === index) return name;
    let suffix = 2;
    while (taken.has(`${name}_${suffix}`)) suffix++;
    taken.add(`${name}_${suffix}`);
    return `${name}_${suffix}`;
  });
}

function jsonValue(cell: Cell): string {
  return cell instanceof Numeral ? cell.text : JSON.stringify(cell);
}

/** A spreadsheet would run text that begins like a formula. A negative number is not one. */
const FORMULA = /^(?:\s*[=+@]|[\t\r]|\s*-(?!\d+(?:\.\d+)?(?:e[+-]?\d+)?$))/i;

function csvField(cell: Cell, nullText: string): string {
  if (cell === null) return csvQuote(nullText, false);
  if (typeof cell !== 'string') return jsonValue(cell);
  return csvQuote(FORMULA.test(cell) ? `'${cell}` : cell, cell === nullText || NULL_TEXTS.has(cell));
}

/** Semicolons and tabs are quoted too, since some spreadsheets split at them. */
function csvQuote(text: string, always: boolean): string {
  return always || /[",;\t\r\n]|^ | $/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
