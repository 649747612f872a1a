const VARIABLE = /\\.|\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*)|[({\d@*#?$])|`/gs;
const PIECE = /\s+|'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\]+|./gs;
/** In unquoted text: an operator or comment at the start of a word, a `;` at its end, a glob, or `~/`. */
const STARTS_SYNTAX = /^(\d?[<>]|[|&;(#]|[{!]$|~(\/|$))/;
const HOLDS_SYNTAX = /;$|\*|&&|\|\|/;
const STARTS_WITH_BUILTIN = /^\s*(\w+=|(\.|cd|exit|export|set|exec|command|eval)(\s|$))/;

/**
 * The words of a command that needs no shell, with its variables read from `variables`. Nothing if it does need one. A
 * variable is never split, and a character such as the `&` of a URL is syntax only where it stands apart.
 */
export function plainWords(text: string, variables: Readonly<Record<string, string>>): string[] | undefined {
  if (STARTS_WITH_BUILTIN.test(text)) return undefined;
  const words: string[] = [];
  let word: string | undefined;
  for (const [piece] of `${text} `.matchAll(PIECE)) {
    if (/^\s/.test(piece)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    const part = readPiece(piece, word === undefined, words.at(-1) === '-c', variables);
    if (part === undefined) return undefined;
    word = (word ?? '') + part;
  }
  return words;
}

/** `isScript`: the word is for a shell that the command itself starts, so what only a shell can expand is left in. */
function readPiece(
  piece: string,
  startsWord: boolean,
  isScript: boolean,
  variables: Readonly<Record<string, string>>,
): string | undefined {
  if (/^['"\\]$/.test(piece)) return undefined;
  if (piece.startsWith("'")) return piece.slice(1, -1);
  if (piece.startsWith('\\')) return piece.slice(1);
  const isQuoted = piece.startsWith('"');
  if (!isQuoted && (HOLDS_SYNTAX.test(piece) || (startsWord && STARTS_SYNTAX.test(piece)))) return undefined;
  let needsShell = false;
  const expanded = (isQuoted ? piece.slice(1, -1) : piece).replace(VARIABLE, (found, braced, bare) => {
    if (found.startsWith('\\')) return /[$`"\\]/.test(found.charAt(1)) ? found.slice(1) : found;
    const name = braced ?? bare;
    if (name && Object.hasOwn(variables, name)) return variables[name] ?? '';
    needsShell ||= !(isQuoted && isScript);
    return found;
  });
  return needsShell ? undefined : expanded;
}
