import { formatFloat } from './format-float.ts';
import { hex, isCodePoint, quote } from './literals.ts';
import { toBytes, typeName } from './value.ts';

export interface Directive {
  readonly verb: string;
  readonly flags: string;
  readonly width?: number;
  readonly precision?: number;
}

type GoScalar = null | boolean | string | bigint | number;

const RADIXES: Readonly<Record<string, number>> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };
const RADIX_PREFIXES: Readonly<Record<string, string>> = { b: '0b', o: '0', x: '0x', X: '0x' };

export function formatScalar(value: GoScalar, directive: Directive): string {
  const text = formatIfVerbFits(value, directive);
  if (text !== undefined) return text;
  const shown = value === null ? '<nil>' : `${typeName(value)}=${formatScalar(value, { ...directive, verb: 'v' })}`;
  return `%!${directive.verb}(${shown})`;
}

function formatIfVerbFits(value: GoScalar, directive: Directive): string | undefined {
  const { verb } = directive;
  if (typeof value === 'string') return formatString(value, directive);
  if (typeof value === 'bigint') return formatInteger(value, directive);
  if (typeof value === 'number') return formatNumber(value, directive);
  return verb === 'v' || (verb === 't' && value !== null) ? pad(String(value ?? '<nil>'), directive) : undefined;
}

function pad(text: string, { flags, width }: Directive): string {
  if (!width) return text;
  const missing = Math.max(width - [...text].length, 0);
  return flags.includes('-') ? text + ' '.repeat(missing) : (flags.includes('0') ? '0' : ' ').repeat(missing) + text;
}

/** Zeros go between the sign and the digits. */
function padNumber(isNegative: boolean, digits: string, directive: Directive, prefix = ''): string {
  const { verb, flags, width = 0 } = directive;
  const positiveSign = flags.includes('+') && verb !== 'v' ? '+' : flags.includes(' ') ? ' ' : '';
  const sign = isNegative ? '-' : positiveSign;
  const filled = flags.includes('0') && !flags.includes('-') ? digits.padStart(width - sign.length, '0') : digits;
  return pad(sign + prefix + filled, directive);
}

function withoutZeros(directive: Directive): Directive {
  return { ...directive, flags: directive.flags.replaceAll('0', '') };
}

function formatString(value: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === 'x' || verb === 'X') {
    const prefix = flags.includes('#') && value !== '' ? '0x' : '';
    const pairs = Array.from(toBytes(value).subarray(0, precision), (byte) => hex(byte, 2));
    const text = prefix + pairs.join(flags.includes(' ') ? ` ${prefix}` : '');
    return pad(verb === 'X' ? text.toUpperCase() : text, directive);
  }
  const text = precision === undefined ? value : [...value].slice(0, precision).join('');
  if (verb === 'v' && flags.includes('#')) return pad(quote(text), directive);
  if (verb === 'v' || verb === 's') return pad(text, directive);
  if (verb !== 'q') return undefined;
  const isRaw = flags.includes('#') && !/[`\ufeff]|[^\t -~\u0080-\uffff]/.test(text);
  return pad(isRaw ? `\`${text}\`` : quote(text, { asciiOnly: flags.includes('+') }), directive);
}

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === 'c' || verb === 'q') {
    const character = isCodePoint(Number(value)) ? String.fromCodePoint(Number(value)) : '\ufffd';
    return pad(
      verb === 'c' ? character : quote(character, { delimiter: "'", asciiOnly: flags.includes('+') }),
      directive,
    );
  }
  if (verb === 'U') {
    const digits = BigInt.asUintN(64, value)
      .toString(16)
      .toUpperCase()
      .padStart(Math.max(precision ?? 4, 4), '0');
    return pad(`U+${digits}`, withoutZeros(directive));
  }
  // The data cannot say whether 5 was written 5.0, so an int takes the verbs of a float too.
  if ('eEfFgG'.includes(verb)) return formatNumber(Number(value), directive);
  const radix = RADIXES[verb];
  if (radix === undefined) return undefined;
  if (precision === 0 && value === 0n) return pad('', withoutZeros(directive));
  const digits = (value < 0n ? -value : value).toString(radix).padStart(precision ?? 0, '0');
  const hasPrefix = flags.includes('#') && !(verb === 'o' && digits.startsWith('0'));
  const prefix = verb === 'O' ? '0o' : hasPrefix ? RADIX_PREFIXES[verb] : '';
  const text = padNumber(value < 0n, digits, precision === undefined ? directive : withoutZeros(directive), prefix);
  return verb === 'X' ? text.toUpperCase() : text;
}

function formatNumber(value: number, directive: Directive): string | undefined {
  const { verb, precision } = directive;
  if (!'veEfFgG'.includes(verb)) return undefined;
  if (!Number.isFinite(value)) {
    return pad(Number.isNaN(value) ? 'NaN' : `${value < 0 ? '-' : '+'}Inf`, withoutZeros(directive));
  }
  const digits = formatFloat(Math.abs(value), verb === 'v' ? 'g' : verb.toLowerCase(), precision);
  return padNumber(value < 0 || Object.is(value, -0), verb < 'a' ? digits.toUpperCase() : digits, directive);
}
