import { type Cell, Numeral } from './connection.ts';

type Parser = (text: string) => Cell;

/** `NaN` and `Infinity` are not JSON numbers. */
const number: Parser = (text) => (/^-?\d/.test(text) ? new Numeral(text) : text);

const time: Parser = (text) =>
  text
    .replace(/^([\d-]{10}) /, '$1T')
    .replace(/(:[\d.]+[+-]\d\d)$/, '$1:00')
    .replace(/\+00:00$/, 'Z');

/** By the type's OID. */
const PARSERS: Readonly<Record<number, Parser>> = {
  16: (text): boolean => text === 't',
  20: number,
  21: number,
  23: number,
  26: number,
  700: number,
  701: number,
  1114: time,
  1184: time,
};

/** Every other type stays the server's own text, since the driver's parsers round numbers and shift times. */
export function cellParser(oid: number): Parser {
  return PARSERS[oid] ?? String;
}
