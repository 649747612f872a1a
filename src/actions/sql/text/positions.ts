// Both functions take a statement as the shapes of its tokens, without spaces.

const words = (text: string): ReadonlySet<string> => new Set(text.split(' '));

const BINDING = words(
  '( SELECT INSERT UPDATE DELETE REPLACE MERGE WITH VALUES TABLE CALL EXPLAIN DECLARE ATTACH VACUUM',
);
const BEFORE_NAME = words('FROM JOIN INTO UPDATE TABLE');
/** In `EXTRACT(day FROM x)` and its like, a value follows `FROM`. */
const FROM_FUNCTIONS = words('EXTRACT SUBSTRING TRIM OVERLAY');
const CLAUSES = words('SELECT FROM WHERE BY HAVING LIMIT OFFSET RETURNING SET VALUES');
const AFTER_SORT_KEY = words(', ) ASC DESC NULLS COLLATE LIMIT OFFSET FETCH HAVING ORDER UNION');

export function takesParameters(shapes: readonly string[]): boolean {
  const isTableOfQuery = /^CREATE (?:\w+ )?TABLE [^(]* AS /.test(shapes.slice(0, 14).join(' '));
  return isTableOfQuery || BINDING.has(shapes[0] ?? '');
}

/**
 * The positions at which the grammar wants a table or a column. A database refuses a parameter in most of them, but
 * not after `ORDER BY`, where it would quietly sort by nothing.
 */
export function namePositions(shapes: readonly string[]): Set<number> {
  const positions = new Set<number>();
  const levels = [{ owner: '', clause: '' }];
  for (const [at, shape] of shapes.entries()) {
    const level = levels.at(-1) ?? { owner: '', clause: '' };
    const previous = shapes[at - 1] ?? '';
    const isValue = shapes[0] === 'VACUUM' || shapes[at - 2] === 'DISTINCT' || FROM_FUNCTIONS.has(level.owner);
    const isSortKey =
      level.clause === 'BY' && (previous === 'BY' || previous === ',') && AFTER_SORT_KEY.has(shapes[at + 1] ?? ',');
    if (isSortKey || (BEFORE_NAME.has(previous) && !isValue)) positions.add(at);
    if (shape === '(') levels.push({ owner: previous, clause: '' });
    else if (shape === ')') levels.pop();
    else if (CLAUSES.has(shape)) level.clause = shape;
  }
  return positions;
}
