import { Failure } from './failure.ts';

type EvalPiece = { text: string } | { command: string };

/**
 * Cuts the text of an `eval` into its commands and the text between them. It works on the text as written, before any
 * reference is resolved, so that no value can open or close a command.
 */
export function splitSubstitutions(text: string): EvalPiece[] {
  const pieces: EvalPiece[] = [];
  const unclosed = new Set<string>();
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '\\') {
      at++;
      continue;
    }
    const closer = text[at] === '`' ? '`' : text.startsWith('$(', at) ? ')' : undefined;
    if (!closer || unclosed.has(closer)) continue;
    const from = at + (closer === '`' ? 1 : 2);
    const end = findUnescaped(text, closer, from);
    if (end < 0) {
      unclosed.add(closer);
      continue;
    }
    const command = text.slice(from, end);
    if (closer === ')' && findUnescaped(command, '$(', 0) >= 0) {
      throw new Failure('nested command substitution is not supported: put the commands in a script and call that');
    }
    if (at > copied) pieces.push({ text: text.slice(copied, at) });
    pieces.push({ command });
    at = end;
    copied = end + 1;
  }
  if (copied < text.length) pieces.push({ text: text.slice(copied) });
  return pieces;
}

function findUnescaped(text: string, mark: string, from: number): number {
  for (let at = from; at < text.length; at += text[at] === '\\' ? 2 : 1) {
    if (text.startsWith(mark, at)) return at;
  }
  return -1;
}
