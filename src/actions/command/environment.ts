import type { Scope, Variables } from '../../values/scope.ts';

/** Linux's limit for one argument or one `NAME=value`, with its closing NUL. */
const STRING_BYTES = 128 * 1024;
const POINTER_BYTES = 8;

interface Environment {
  readonly env: Record<string, string>;
  /** The variables that were left out, because the operating system would refuse them. */
  readonly withheld: Variables;
}

/** Whether the operating system can pass this text as one argument or environment entry. */
export function isPassable(text: string): boolean {
  return Buffer.byteLength(text) < STRING_BYTES && !text.includes('\0');
}

/** The environment of a process, without what is too large for one. */
export function processEnvironment(scope: Scope): Record<string, string> {
  return fitEnvironment(scope.inherited, scope.variables).env;
}

/** Merges layers, later ones winning. If the total is too large for a process, the largest values are left out. */
export function fitEnvironment(...layers: readonly Variables[]): Environment {
  const kept = new Map<string, string>();
  for (const layer of layers) {
    layer.forEach((value, name) => {
      kept.set(name, value);
    });
  }
  const withheld = isSurelySmall(kept) ? new Map<string, string>() : unpassable(kept);
  for (const name of withheld.keys()) kept.delete(name);
  return { env: Object.fromEntries(kept), withheld };
}

/** A fast path that avoids measuring each entry. No UTF-16 unit takes more than three bytes. */
function isSurelySmall(variables: Variables): boolean {
  let length = 0;
  variables.forEach((value, name) => {
    length += name.includes('\0') || value.includes('\0') ? STRING_BYTES : name.length + value.length + 2;
  });
  return length * 3 < STRING_BYTES;
}

function unpassable(variables: Variables): Map<string, string> {
  const withheld = new Map<string, string>();
  const sized: { name: string; value: string; bytes: number }[] = [];
  let excess = -totalBytes();
  for (const [name, value] of variables) {
    const entry = `${name}=${value}`;
    if (isPassable(entry)) {
      const bytes = Buffer.byteLength(entry) + 1 + POINTER_BYTES;
      sized.push({ name, value, bytes });
      excess += bytes;
    } else withheld.set(name, value);
  }
  for (const { name, value, bytes } of sized.sort((a, b) => b.bytes - a.bytes)) {
    if (excess <= 0) break;
    withheld.set(name, value);
    excess -= bytes;
  }
  return withheld;
}

/** Arguments and environment share 2 MiB on Linux and 1 MiB on macOS. A quarter is left for arguments. */
function totalBytes(): number {
  return (process.platform === 'linux' ? 1536 : 768) * 1024;
}
