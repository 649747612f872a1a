import { isPositional, scan } from './scan.ts';
import type { Variables } from './scope.ts';

interface ScopedReference {
  /** The reference as written. */
  readonly text: string;
  /** An alias such as `${run.id}` has its full path, which begins with `context`. */
  readonly path: readonly string[];
}

/** The unescaped, well-formed scoped references, in order. */
export function findReferences(text: string): ScopedReference[] {
  return scan(text).flatMap((token) =>
    token.kind === 'scoped' && !token.escaped ? [{ text: text.slice(token.start, token.end), path: token.path }] : [],
  );
}

/** The distinct names read as `$X`, `${X}` or `${X:-word}`, outside single quotes. */
export function findBareVariables(text: string): string[] {
  const names = new Set<string>();
  for (const token of scan(text)) {
    if (token.kind !== 'variable' && token.kind !== 'operator') continue;
    if (!token.escaped && !token.singleQuoted && !isPositional(token.name)) names.add(token.name);
  }
  return [...names];
}

/** Whether anything in the text could be replaced at run time. */
export function hasReference(text: string): boolean {
  return scan(text).some((token) => token.kind !== 'dollar' && !token.escaped);
}

export function isWholeReference(text: string): boolean {
  const [first] = scan(text);
  if (!first || first.kind === 'dollar' || first.start > 0) return false;
  const selector = first.kind === 'variable' ? (first.selector ?? '') : '';
  return first.end + selector.length === text.length;
}

/** Resolves a text that can read consts alone. It undoes escapes, so the result must not be resolved again. */
export function resolveConsts(text: string, consts: Variables): string {
  let result = '';
  let copied = 0;
  for (const token of scan(text)) {
    if (token.kind !== 'scoped') continue;
    const [root, name = ''] = token.path;
    if (token.escaped) {
      result += text.slice(copied, token.start - 1);
      copied = token.start;
    } else if (root === 'consts' && consts.has(name)) {
      result += text.slice(copied, token.start) + consts.get(name);
      copied = token.end;
    }
  }
  return result + text.slice(copied);
}
