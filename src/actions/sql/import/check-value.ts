import { Failure } from '../../../values/failure.ts';
import type { Column } from '../drivers/connection.ts';
import { brief } from './table.ts';

const NUMBER_TYPE = /^(?:(?:tiny|small|medium|big)?int(?:eger|\d)?|real|float|double|numeric|decimal)\b(?!.*\[)/i;
const DATE_TYPE = /^(?:date|datetime|timestamp)\b/i;
const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const NOT_FINITE = /^(?:NaN|-?Infinity)$/i;
/** ISO 8601, or a Unix time. A spreadsheet's count of days has fewer digits. */
const DATE = /^(?:\d{4}-\d\d-\d\d|\d{8})/;
const PERHAPS_THOUSANDS = /^-?[1-9]\d{0,2}\.\d{3}$/;

/**
 * Refuses text that a database would store wrongly without a word: SQLite keeps `1,5` as text in a column of numbers,
 * and PostgreSQL guesses which part of `01/02/2026` is the month.
 */
export function checkedText(text: string, column: Column, mayGroupWithDots = false): string {
  const refuse = (problem: string): never => {
    throw new Failure(`${brief(text)} in the column ${column.name} ${problem}`);
  };
  if (column.holdsInfinity && NOT_FINITE.test(text)) return text;
  if (NUMBER_TYPE.test(column.type)) {
    const number = text.trim();
    if (!NUMBER.test(number)) refuse('is not a plain number such as 1234.5; if it means NULL, list it in null_values');
    if (mayGroupWithDots && PERHAPS_THOUSANDS.test(number)) {
      refuse(
        'may have a thousands separator, as the file has semicolons; if it is a decimal point, set delimiter: ";"',
      );
    }
    return number;
  }
  if (!DATE_TYPE.test(column.type)) return text;
  return DATE.test(text.trim()) ? text.trim() : refuse('could be misread as a date; write YYYY-MM-DD');
}
