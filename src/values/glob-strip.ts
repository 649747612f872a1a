/** `*`, or a test of one character. */
type Atom = '*' | ((char: string) => boolean);

const CLASSES: ReadonlyMap<string, RegExp> = new Map([
  ['alnum', /[A-Za-z0-9]/],
  ['alpha', /[A-Za-z]/],
  ['blank', /[ \t]/],
  ['digit', /\d/],
  ['lower', /[a-z]/],
  ['punct', /[!-/:-@[-`{-~]/],
  ['space', /\s/],
  ['upper', /[A-Z]/],
  ['xdigit', /[\dA-Fa-f]/],
]);

/** Removes a prefix or suffix as the shell's `#`, `##`, `%` and `%%` do. A bad pattern removes nothing. */
export function stripGlob(value: string, pattern: string, options: { suffix: boolean; longest: boolean }): string {
  const atoms = parseGlob([...pattern]);
  if (!atoms) return value;
  const chars = [...value];
  if (!options.suffix) return chars.slice(matchLength(chars, atoms, options.longest)).join('');
  return chars.slice(0, chars.length - matchLength(chars.toReversed(), atoms.toReversed(), options.longest)).join('');
}

/** The length of the matching prefix. Simulates an NFA, so no pattern can make it backtrack. */
function matchLength(chars: readonly string[], atoms: readonly Atom[], longest: boolean): number {
  let best = 0;
  let states = new Set([0]);
  for (let read = 0; states.size > 0; read++) {
    for (const state of states) if (atoms[state] === '*') states.add(state + 1);
    if (states.has(atoms.length)) {
      best = read;
      if (!longest) break;
    }
    const char = chars[read];
    if (char === undefined) break;
    const next = new Set<number>();
    for (const state of states) {
      const atom = atoms[state];
      if (atom === '*') next.add(state);
      else if (atom?.(char)) next.add(state + 1);
    }
    states = next;
  }
  return best;
}

function parseGlob(pattern: readonly string[]): Atom[] | undefined {
  const atoms: Atom[] = [];
  for (let at = 0; at < pattern.length; at++) {
    if (pattern[at] === '*') atoms.push('*');
    else if (pattern[at] === '?') atoms.push(() => true);
    else if (pattern[at] === '[') {
      const bracket = parseBracket(pattern, at + 1);
      if (!bracket) return undefined;
      atoms.push(bracket.atom);
      at = bracket.end;
    } else {
      const literal = pattern[at] === '\\' ? pattern[++at] : pattern[at];
      if (literal === undefined) return undefined;
      atoms.push((char) => char === literal);
    }
  }
  return atoms;
}

function parseBracket(pattern: readonly string[], start: number): { atom: Atom; end: number } | undefined {
  const negated = pattern[start] === '!' || pattern[start] === '^';
  const tests: ((char: string) => boolean)[] = [];
  for (let at = negated ? start + 1 : start; at < pattern.length; at++) {
    if (pattern[at] === ']' && tests.length > 0) {
      return { atom: (char) => tests.some((test) => test(char)) !== negated, end: at };
    }
    const [named, name = ''] = /^\[:(\w+):\]/.exec(pattern.slice(at, at + 10).join('')) ?? [];
    if (named) {
      const members = CLASSES.get(name);
      if (!members) return undefined;
      tests.push((char) => members.test(char));
      at += named.length - 1;
      continue;
    }
    if (pattern[at] === '\\') at++;
    const low = codeOf(pattern[at]);
    if (pattern[at + 1] === '-' && pattern[at + 2] !== ']') at += 2;
    const high = codeOf(pattern[at]);
    tests.push((char) => codeOf(char) >= low && codeOf(char) <= high);
  }
  return undefined;
}

function codeOf(char: string | undefined): number {
  return char?.codePointAt(0) ?? -1;
}
