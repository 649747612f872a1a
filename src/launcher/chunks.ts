import { openSync, readSync } from 'node:fs';
import type { Script } from 'node:vm';
import type { CodeCache } from './code-cache.ts';

/** What the main script exports. `scripts/bundle-main.ts` writes it. */
interface Manifest {
  readonly eager: Readonly<Record<string, () => unknown>>;
  /** JSON: where each other chunk, or bundled package, begins in the second file, and its length. */
  readonly rest: string;
}

/** Runs the main script, and returns the `require` through which the command's chunks find each other. */
export function linkChunks(
  script: Script,
  restFile: string,
  cache: CodeCache,
  nodeRequire: NodeJS.Require,
): (name: string) => unknown {
  // Held open, so that a process which outlives an upgrade goes on reading its own version.
  const rest = openSync(restFile, 'r');
  const main = { exports: {} as Manifest };
  const loaded = new Map<string, unknown>();
  let places: Readonly<Record<string, readonly [number, number]>> | undefined;

  function compile(name: string): unknown {
    places ??= JSON.parse(main.exports.rest);
    const place = places?.[name];
    if (!place) return nodeRequire(name);
    const [start, length] = place;
    const text = Buffer.allocUnsafe(length);
    readSync(rest, text, 0, length, start);
    const chunk = { exports: {} };
    cache.compile(text.toString('latin1'), name, name).runInThisContext()(chunk, load);
    return chunk.exports;
  }

  function load(name: string): unknown {
    // The main script asks for Node's modules before it has exported anything.
    if (name.startsWith('node:')) return nodeRequire(name);
    if (!loaded.has(name)) loaded.set(name, main.exports.eager[name]?.() ?? compile(name));
    return loaded.get(name);
  }

  script.runInThisContext()(main, Object.assign(load, { resolve: nodeRequire.resolve }));
  return load;
}
