import { Failure } from '../../../values/failure.ts';
import type { Column, Value } from '../drivers/connection.ts';
import { brief } from './table.ts';

const NUMBER_TYPE = /^(?:(?:tiny|small|medium|big)?int(?:eger|\d)?|real|float|double|numeric|decimal)\b(?!.*\[)/i;
const DATE_TYPE = /^(?:date|datetime|timestamp)\b/i;
const BOOLEAN_TYPE = /^bool(?:ean)?$/i;
/** A column of SQLite may have no type. */
const TEXT_TYPE = /^$|(?:char|text|clob|string)(?!.*\[)/i;
const WORDLESS_TYPES = [NUMBER_TYPE, DATE_TYPE, BOOLEAN_TYPE, /^(?:time|interval|uuid|money)\b|\[/i];
const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const NOT_FINITE = /^(?:NaN|-?Infinity)$/i;
/** ISO 8601, or a Unix time. A spreadsheet's count of days has fewer digits. */
const DATE = /^(?:\d{4}-\d\d-\d\d|\d{8})/;
const TRUE = /^(?:t|true|y|yes|on|1)$/i;
const FALSE = /^(?:f|false|n|no|off|0)$/i;
const HEX_BYTES = /^\\x[\da-f]*$/i;
const PERHAPS_THOUSANDS = /^-?[1-9]\d{0,2}\.\d{3}$/;

/** Whether empty text, or a word such as `null`, could be a value of the column. In JSON or an enum, only a word could. */
export function canHold({ type }: Column, word: string): boolean {
  return word.trim() === '' ? TEXT_TYPE.test(type) : !WORDLESS_TYPES.some((pattern) => pattern.test(type));
}

/**
 * Refuses text that a database would store wrongly without a word: SQLite keeps `1,5` as text in a column of numbers
 * and `TRUE` in one of booleans, and PostgreSQL guesses which part of `01/02/2026` is the month.
 */
export function checkedValue(text: string, column: Column, mayGroupWithDots = false): Value {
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
  if (BOOLEAN_TYPE.test(column.type)) {
    const word = text.trim();
    return TRUE.test(word) || (!FALSE.test(word) && refuse('is neither true nor false'));
  }
  // A query writes bytes in this way, which PostgreSQL reads by itself.
  if (/^blob$/i.test(column.type) && HEX_BYTES.test(text) && text.length % 2 === 0) {
    return Buffer.from(text.slice(2), 'hex');
  }
  if (!DATE_TYPE.test(column.type)) return text;
  return DATE.test(text.trim()) ? text.trim() : refuse('could be misread as a date; write YYYY-MM-DD');
}
