import type { SqlToken } from './tokens.ts';

/** What stands before the `BEGIN` of a body whose own statements end in semicolons. */
const ROUTINE = /^(?:EXPLAIN (?:QUERY PLAN )?)?CREATE (?:OR REPLACE |TEMP |TEMPORARY )?(TRIGGER|FUNCTION|PROCEDURE) /;

/** A keyword in capitals, a symbol, or else the kind of the token, so that no string passes for a keyword. */
export function shapeOf({ kind, text }: SqlToken): string {
  return kind === 'word' || kind === 'symbol' ? text.toUpperCase() : kind;
}

/** The statements of a script, without their semicolons or the space around them. Empty ones are left out. */
export function splitStatements(tokens: readonly SqlToken[], hasTriggerBodies: boolean): SqlToken[][] {
  const statements: SqlToken[][] = [];
  let current: SqlToken[] = [];
  let shapes: string[] = [];
  let depth = 0;
  let isInBody = false;
  const finish = (): void => {
    while (current.at(-1)?.kind === 'space') current.pop();
    if (current.length > 0) statements.push(current);
    current = [];
    shapes = [];
  };
  for (const token of tokens) {
    const shape = shapeOf(token);
    if (shape === 'space') {
      if (current.length > 0) current.push(token);
      continue;
    }
    if (shape === ';' && depth <= 0 && !isInBody) {
      finish();
      continue;
    }
    const previous = shapes.at(-1);
    if (shape === '(') depth++;
    else if (shape === ')') depth--;
    // The `END` of a `CASE` never follows a semicolon.
    else if (shape === 'END' && (previous === ';' || previous === 'ATOMIC')) isInBody = false;
    else if (hasTriggerBodies ? shape === 'BEGIN' : shape === 'ATOMIC' && previous === 'BEGIN') {
      isInBody ||= ROUTINE.test(`${shapes.slice(0, 7).join(' ')} `);
    }
    current.push(token);
    shapes.push(shape);
  }
  finish();
  return statements;
}
