/** The number 0.`digits` × 10^`point`. The digits have no trailing zeros, so zero has none. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

/** A finite number's magnitude under Go's verb `e`, `f` or `g`; with no precision, `g` is as short as possible. */
export function formatFloat(magnitude: number, verb: string, precision?: number): string {
  if (verb === 'g') return general(magnitude, precision);
  const places = precision ?? 6;
  const exact = exactDecimal(magnitude);
  return verb === 'e'
    ? exponential(round(exact, places + 1), places)
    : fixed(round(exact, exact.point + places), places);
}

function general(magnitude: number, precision: number | undefined): string {
  if (magnitude === 0) return '0';
  const wanted = precision === undefined ? undefined : Math.max(precision, 1);
  const decimal = wanted === undefined ? shortestDecimal(magnitude) : round(exactDecimal(magnitude), wanted);
  const exponent = decimal.point - 1;
  if (exponent < -4 || exponent >= (wanted ?? 6)) return exponential(decimal, decimal.digits.length - 1);
  return fixed(decimal, Math.max(decimal.digits.length - decimal.point, 0));
}

function decimalOf(digits: string, point: number): Decimal {
  return { digits: digits.replace(/0+$/, ''), point };
}

function shortestDecimal(magnitude: number): Decimal {
  const [mantissa = '', exponent] = magnitude.toExponential().split('e');
  return decimalOf(mantissa.replace('.', ''), Number(exponent) + 1);
}

/** `toFixed` will not do: it rounds a tie up, where Go rounds it to even. */
function exactDecimal(magnitude: number): Decimal {
  let whole = magnitude;
  let doublings = 0;
  for (; !Number.isInteger(whole); doublings++) whole *= 2;
  const digits = String(BigInt(whole) * 5n ** BigInt(doublings));
  return decimalOf(digits, digits.length - doublings);
}

function round(decimal: Decimal, count: number): Decimal {
  const { digits, point } = decimal;
  if (count >= digits.length) return decimal;
  if (count < 0) return { digits: '', point: 1 };
  const kept = BigInt(digits.slice(0, count));
  const dropped = digits.slice(count);
  const rounded = String(dropped > '5' || (dropped === '5' && kept % 2n === 1n) ? kept + 1n : kept);
  return decimalOf(rounded, point + rounded.length - count);
}

function exponential({ digits, point }: Decimal, places: number): string {
  const exponent = digits === '' ? 0 : point - 1;
  const suffix = String(Math.abs(exponent)).padStart(2, '0');
  return `${fixed({ digits, point: 1 }, places)}e${exponent < 0 ? '-' : '+'}${suffix}`;
}

function fixed({ digits, point }: Decimal, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point > 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.padEnd(places, '0').slice(0, places)}` : whole;
}
