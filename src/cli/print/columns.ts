import { oneLine } from './safe-text.ts';

type Rows = readonly (readonly string[])[];

export function columns(rows: Rows): string {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell) || '-'));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const line = (row: readonly string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}

export function csv(rows: Rows): string {
  return rows.map((row) => row.map(csvCell).join(',')).join('\n');
}

/** The apostrophe keeps a spreadsheet from reading a cell as a formula. Quotes are for a `;` too, where some split. */
function csvCell(cell: string): string {
  const text = oneLine(cell).replace(/^(?=\s*[=+\-@])/, "'") || '-';
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function shortened(text: string, most: number): string {
  const characters = [...text.slice(0, 2 * most + 1)];
  return characters.length > most ? `${characters.slice(0, most - 3).join('')}...` : text;
}
