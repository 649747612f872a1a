import { Failure } from '../failure.ts';
import { fromBytes } from './value.ts';

const ESCAPE_LETTERS = 'abfnrtv';
const ESCAPED_CONTROLS = '\x07\b\f\n\r\t\v';

/** An integer as Go writes it, in any base, or undefined when it is not one that fits 64 bits. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] =
    /^([-+]?)(0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/i.exec(text.slice(0, 200)) ??
    [];
  if (digits === undefined || text.length > 200) return undefined;
  const magnitude = BigInt(digits.replaceAll('_', '').replace(/^0(?=\d)/, '0o'));
  const value = sign === '-' ? -magnitude : magnitude;
  return BigInt.asIntN(64, value) === value ? value : undefined;
}

export function parseNumber(text: string): bigint | number {
  const integer = parseInteger(text);
  if (integer !== undefined) return integer;
  const plain = text.replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[-+]?[\d.]/.test(plain) && /^[^x]*[.e]/i.test(plain) && Number.isFinite(Number(plain))) return Number(plain);
  throw new Failure(`illegal number syntax: ${quote(text)}`);
}

export function parseString(literal: string): string {
  const inner = literal.slice(1, -1);
  if (literal.startsWith('`')) return inner.replaceAll('\r', '');
  // Neighbouring byte escapes are read together, since they may spell one UTF-8 character.
  return inner.replace(/(?:\\x[\da-fA-F]{2}|\\[0-3][0-7]{2})+|\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gs, (sequence) =>
    isByteEscape(sequence)
      ? fromBytes(Uint8Array.from(sequence.split('\\').slice(1), byteOf))
      : characterOf(sequence, literal.charAt(0)),
  );
}

export function parseCharacter(literal: string): bigint {
  const inner = literal.slice(1, -1);
  if (inner.length === 4 && isByteEscape(inner)) return BigInt(byteOf(inner.slice(1)));
  const [character, extra] = parseString(literal);
  if (character === undefined || extra !== undefined) throw new Failure(`malformed character constant: ${literal}`);
  return BigInt(character.codePointAt(0) ?? 0);
}

function isByteEscape(sequence: string): boolean {
  return /^\\(?:x[\da-fA-F]{2}|[0-3][0-7]{2})/.test(sequence);
}

function byteOf(digits: string): number {
  return digits.startsWith('x') ? Number.parseInt(digits.slice(1), 16) : Number.parseInt(digits, 8);
}

function characterOf(sequence: string, delimiter: string): string {
  const letter = sequence.slice(1);
  if (letter === '\\' || letter === delimiter) return letter;
  if (ESCAPE_LETTERS.includes(letter)) return ESCAPED_CONTROLS.charAt(ESCAPE_LETTERS.indexOf(letter));
  const code = Number.parseInt(sequence.slice(2), 16);
  if (isCodePoint(code)) return String.fromCodePoint(code);
  throw new Failure(`invalid escape ${sequence}; a string in backticks needs no escapes`);
}

export function isCodePoint(code: number): boolean {
  return (code >= 0 && code < 0xd800) || (code > 0xdfff && code <= 0x10ffff);
}

export function isPrintable(character: string): boolean {
  return /^[\p{L}\p{M}\p{N}\p{P}\p{S} ]$/u.test(character);
}

export function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, '0');
}

/** Text as a Go literal. */
export function quote(text: string, { delimiter = '"', asciiOnly = false } = {}): string {
  const escaped = text.replace(/["'\\]|[^ -~]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    if (character === delimiter || character === '\\') return `\\${character}`;
    if (isPrintable(character) && (code < 0x80 || !asciiOnly)) return character;
    if (ESCAPED_CONTROLS.includes(character)) return `\\${ESCAPE_LETTERS[ESCAPED_CONTROLS.indexOf(character)]}`;
    if (code < 0x80) return `\\x${hex(code, 2)}`;
    return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return delimiter + escaped + delimiter;
}
