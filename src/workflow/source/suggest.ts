const REMOVED_KEYS: readonly (readonly [key: string, replacement: string, hint: string])[] = [
  ['executor', 'action', '"executor" has been removed; use "action"'],
  ['precondition', 'preconditions', 'use "preconditions"'],
  ['dir', 'working_dir', 'use "working_dir"'],
  ['cancel', 'abort', 'did you mean "abort"?'],
];

const LONGEST_COMPARED = 64;

/** The suffix of an "unknown key" message, suggesting what to write instead. Empty if there is no suggestion. */
export function hintForKey(key: string, known: readonly string[]): string {
  const removed = REMOVED_KEYS.find(([old, replacement]) => old === key && known.includes(replacement));
  if (removed) return ` (${removed[2]})`;
  const snake = key.replace(/([a-z0-9])([A-Z])/g, '$1_$2').toLowerCase();
  if (snake !== key.toLowerCase() && known.includes(snake)) return ` (use snake_case keys (${key} -> ${snake}))`;
  return hintFor(key, known);
}

/** The suffix of an "unknown name" message, suggesting the nearest known name. Empty if none is close. */
export function hintFor(name: string, known: Iterable<string>): string {
  const nearest = nearestName(name, known);
  return nearest === undefined ? '' : ` (did you mean "${nearest}"?)`;
}

export function nearestName(name: string, known: Iterable<string>, mostEdits = 3): string | undefined {
  if (name.length > LONGEST_COMPARED) return undefined;
  let nearest: string | undefined;
  let least = Math.min(Math.max(1, Math.floor(name.length / 3)), mostEdits) + 1;
  for (const candidate of known) {
    if (Math.abs(candidate.length - name.length) >= least) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance < least) [nearest, least] = [candidate, distance];
  }
  return nearest;
}

/** Edit distance, in which swapping two neighbouring characters counts as one edit. */
function editDistance(from: string, to: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (let i = 1; i <= from.length; i++) {
    const row = [i];
    for (let j = 1; j <= to.length; j++) {
      const replace = (previous[j - 1] ?? 0) + (from[i - 1] === to[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && from[i - 1] === to[j - 2] && from[i - 2] === to[j - 1];
      const swap = swapped ? (older[j - 2] ?? 0) + 1 : replace;
      row.push(Math.min(replace, swap, (previous[j] ?? 0) + 1, (row[j - 1] ?? 0) + 1));
    }
    [older, previous] = [previous, row];
  }
  return previous[to.length] ?? 0;
}
