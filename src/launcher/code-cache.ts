import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** V8's compiled code for the scripts of one build, in a directory. An entry has the functions that ran when it was made. */
export class CodeCache {
  private readonly missed = new Map<string, Script>();

  constructor(private readonly dir: string) {}

  compile(source: string, filename: string, entry: string): Script {
    const cachedData = this.read(entry);
    const script = new Script(source, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) this.missed.set(entry, script);
    return script;
  }

  /** Adds the entries that were missing. */
  save(): void {
    try {
      for (const [entry, script] of this.missed) {
        const path = join(this.dir, entry);
        // Not with its parents, which would bring back an installation that has been removed.
        if (!existsSync(this.dir)) mkdirSync(this.dir);
        // Synced, because V8 trusts the content of an entry whose header is right.
        writeFileSync(`${path}.${process.pid}`, script.createCachedData(), { flush: true });
        renameSync(`${path}.${process.pid}`, path);
      }
    } catch {
      // An installation that cannot be written to is only slower.
    }
  }

  private read(entry: string): Buffer | undefined {
    try {
      return readFileSync(join(this.dir, entry));
    } catch {
      return undefined;
    }
  }
}
