import { formatJson } from '../format.ts';
import type { Value } from '../value.ts';
import { builtinFunctions, choiceFunctions, lengthOf } from './builtins.ts';
import { dictFunctions, listFunctions } from './collections.ts';
import { encodingFunctions } from './encodings.ts';
import { integerIn, numberFunctions, wrap } from './numbers.ts';
import { patternFunctions } from './patterns.ts';
import { anything, type Functions, type FunctionTable, fixed, int, text, variadic } from './signature.ts';
import { pathFunctions, splitText, stringFunctions } from './strings.ts';

export type FunctionSet = 'render' | 'custom-action';

/** Sprig gives these a `must` twin that fails on bad input, as they do here under either name. */
const WITH_MUST_TWIN =
  'append push prepend first rest last initial reverse uniq without has slice compact chunk toJson toRawJson ' +
  'toPrettyJson regexMatch regexFind regexFindAll regexReplaceAll regexReplaceAllLiteral regexSplit';

export function functionsOf(dialect: FunctionSet): Functions {
  const tables = [
    builtinFunctions(),
    stringFunctions(),
    numberFunctions(),
    listFunctions(),
    dictFunctions(),
    choiceFunctions(),
    encodingFunctions(),
    patternFunctions(),
    pathFunctions(),
    dialect === 'render' ? renderFunctions() : customActionFunctions(),
  ];
  const functions = new Map(tables.flatMap((table) => Object.entries(table)));
  for (const name of WITH_MUST_TWIN.split(' ')) {
    const twin = functions.get(name);
    if (twin) functions.set(`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, twin);
  }
  return functions;
}

function renderFunctions(): FunctionTable {
  return {
    split: fixed([text, text], ([separator, value], budget) => splitText(value, separator, budget)),
    count: fixed([anything], ([value]) => lengthOf(value)),
    add: variadic([addend], addend, (values) => values.reduce((a, b) => wrap(a + b))),
  };
}

function customActionFunctions(): FunctionTable {
  return { json: fixed([anything], ([value], budget) => formatJson(value, budget)) };
}

/** A reference puts a number into the data as text, so digits count; unlike in Sprig, other text is an error. */
function addend(value: Value): bigint {
  if (typeof value === 'bigint') return value;
  return (typeof value === 'string' ? integerIn(value) : undefined) ?? BigInt(int(value));
}
