import { pipeline, Readable } from 'node:stream';
import { CsvError, parse } from 'csv-parse';
import { Failure } from '../../../values/failure.ts';
import type { Value } from '../drivers/connection.ts';
import type { ImportOptions } from '../inputs.ts';
import { NULL_TEXTS } from '../null-texts.ts';
import { failWith } from '../session.ts';
import { canHold, checkedValue } from './check-value.ts';
import { csvOptions, findLayout, isBlank, type Layout } from './csv-layout.ts';
import { brief, type Row, type Table } from './table.ts';

/** Enough of a file to hold its header. */
const START_LENGTH = 2 ** 16;

/** The data rows of a file. Each is checked only when it is called, so that a skipped one cannot fail. */
export async function* csvRows(
  text: AsyncGenerator<string>,
  table: Table,
  options: ImportOptions,
  { delimiter, notice }: { delimiter: string; notice(message: string): void },
): AsyncIterable<() => Row> {
  let start = '';
  while (start.length < START_LENGTH) {
    const { done, value } = await text.next();
    if (done) break;
    start += value;
  }
  const layout = findLayout(start, table, options, delimiter);
  if (layout.titles > 0) notice(`skipped ${layout.titles} line(s) above the header`);
  const columns = layout.columns.filter((column) => column !== undefined);
  const read = valueReader(layout, options);
  const parser = parse({ ...csvOptions(layout.delimiter, layout.isSpaced), raw: true });
  parser.write(start);
  pipeline(Readable.from(text), parser, () => {});
  let records = 0;
  let nextLine = 1;
  try {
    for await (const { record: fields, raw } of parser as AsyncIterable<{ record: string[]; raw: string }>) {
      const line = nextLine;
      nextLine += fields.join().split(/\r\n?|\n/).length;
      if (fields.some((field) => hasSwallowedLines(field, raw))) {
        throw new Failure(`failed to read row on line ${line}: a quote opens a field, and is not closed at its end`);
      }
      const isText = quotedText(fields, raw, layout);
      const isEmpty = fields.every(isBlank) && !layout.columns.every((column, index) => !column || isText(index));
      if (++records <= layout.dataStart || isEmpty) continue;
      yield (): Row => {
        try {
          return { line, columns, values: read(fields, isText) };
        } catch (error) {
          return failWith(`failed to read row on line ${line}`)(error);
        }
      };
    }
  } catch (error) {
    throw error instanceof CsvError ? new Failure(`failed to read row: ${error.message}`) : error;
  }
}

/** The parser lets stray quotes be text, as in `5" disk`. So `"open` runs on to the next quote, rows and all. */
function hasSwallowedLines(field: string, raw: string): boolean {
  return field.startsWith('"') && /[\r\n]/.test(field) && !raw.includes(`"${field.replaceAll('"', '""')}"`);
}

/** Whether the field at an index is quoted, and its column can hold it as text. Some programs quote every field. */
type IsText = (index: number) => boolean;

/** The parser tells of quotes only through `cast`, which makes it several times slower, so they are found in `raw`. */
function quotedText(fields: readonly string[], raw: string, { columns, delimiter }: Layout): IsText {
  let quoted: boolean[] | undefined;
  const findQuoted = (): boolean[] => {
    const pieces = raw.split(delimiter);
    let next = 0;
    return fields.map((field) => {
      const first = pieces[next] ?? '';
      next += field.split(delimiter).length;
      return first.trimStart().startsWith('"');
    });
  };
  return (index) => {
    const [field, column] = [fields[index], columns[index]];
    if (field === undefined || !column || !raw.includes('"')) return false;
    quoted ??= findQuoted();
    return quoted[index] === true && canHold(column, field);
  };
}

function valueReader(
  { columns, header, delimiter }: Layout,
  options: ImportOptions,
): (fields: string[], isText: IsText) => Value[] {
  const listed = options.null_values && new Set(options.null_values);
  const width =
    Math.max(
      columns.findLastIndex(Boolean),
      header.findLastIndex((name) => !isBlank(name)),
    ) + 1;
  const mayGroupWithDots = delimiter === ';' && !options.delimiter;
  return (fields, isText) => {
    if (fields.length < width) throw new Failure(`it has ${fields.length} field(s), where ${width} are expected`);
    if (width > 1 && header.length > 0 && fields.every((field, index) => field === header[index])) {
      throw new Failure('it repeats the header');
    }
    return fields.flatMap((field, index) => {
      const column = columns[index];
      const isNull = listed ? listed.has(field) : NULL_TEXTS.has(field) && !isText(index);
      if (column) return [isNull ? null : checkedValue(field, column, mayGroupWithDots)];
      if (index < header.length && (isBlank(field) || (options.columns.length > 0 && index < width))) return [];
      throw new Failure(`field ${index + 1}, ${brief(field)}, has no column; is a ${brief(delimiter)} unquoted?`);
    });
  };
}
