import { stripGlob } from './glob-strip.ts';

/** Applies the operator of `${V<operator><operand>}` to a variable that exists. `undefined` when it is malformed. */
export async function applyOperator(
  value: string,
  operator: string,
  operand: () => Promise<string>,
): Promise<string | undefined> {
  switch (operator) {
    case 'length':
      return String([...value].length);
    case ':-':
      return value === '' ? operand() : value;
    case ':+':
      return value === '' ? '' : operand();
    case '+':
      return operand();
    case ':':
      return sliceBytes(value, await operand());
    case '#':
    case '##':
    case '%':
    case '%%':
      return stripGlob(value, await operand(), { suffix: operator[0] === '%', longest: operator.length === 2 });
    default:
      return value;
  }
}

/** In a shell, `${V:?}` would fail and `${V:=}` would assign. The engine does neither. */
export function needsShell(value: string | undefined, operator: string): boolean {
  return value === '' && (operator === ':?' || operator === ':=');
}

function sliceBytes(value: string, bounds: string): string | undefined {
  const numbers = bounds.split(':').map((bound) => Number(/^\(?([+-]?\d+)\)?$/.exec(bound.trim())?.[1]));
  const [offset = 0, length] = numbers;
  if (numbers.length > 2 || numbers.some(Number.isNaN)) return undefined;
  const rest = new TextEncoder().encode(value).subarray(offset);
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(rest.subarray(0, length));
}
