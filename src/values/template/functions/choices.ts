import { Failure } from '../../failure.ts';
import { isTrue, typeName, type Value } from '../value.ts';
import { anything, bool, type FunctionTable, fixed, text, variadic } from './signature.ts';

/** Functions that test a value or choose between values. */
export function choiceFunctions(): FunctionTable {
  const typeIs = fixed([text, anything], ([name, value]) => typeName(value) === name);
  return {
    default: variadic([anything], anything, ([fallback, value = null]) => (isTrue(value) ? value : fallback)),
    empty: fixed([anything], ([value]) => !isTrue(value)),
    coalesce: variadic([], anything, (values) => values.find(isTrue) ?? null),
    all: variadic([], anything, (values) => values.every(isTrue)),
    any: variadic([], anything, (values) => values.some(isTrue)),
    ternary: fixed([anything, anything, bool], ([yes, no, condition]) => (condition ? yes : no)),
    fail: fixed([text], ([message]) => {
      throw new Failure(message);
    }),
    typeOf: fixed([anything], ([value]) => typeName(value)),
    typeIs,
    typeIsLike: typeIs,
    kindOf: fixed([anything], ([value]) => kindName(value)),
    kindIs: fixed([text, anything], ([name, value]) => kindName(value) === name),
  };
}

function kindName(value: Value): string {
  if (value === null) return 'invalid';
  if (Array.isArray(value)) return 'slice';
  return value instanceof Map ? 'map' : typeName(value);
}
