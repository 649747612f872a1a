import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

function setV8Flag(flag: string): void {
  (require('node:v8') as typeof import('node:v8')).setFlagsFromString(flag);
}

/** V8's compiled code for the scripts of one build, in a directory. An entry has the functions that ran when it was made. */
export class CodeCache {
  private readonly missed = new Map<string, Script>();
  private isOptimising = true;

  constructor(private readonly dir: string) {}

  compile(source: string, filename: string, entry: string): Script {
    const cachedData = this.read(entry);
    const script = this.withUsualFlags(() => new Script(source, { filename, cachedData }));
    if (!cachedData || script.cachedDataRejected) this.missed.set(entry, script);
    return script;
  }

  /** Turns V8's optimising compiler off for the rest of the process, and keeps the cache usable. */
  stopOptimising(): void {
    setV8Flag('--no-opt');
    this.isOptimising = false;
  }

  /** Adds the entries that were missing. */
  save(): void {
    try {
      for (const [entry, script] of this.missed) {
        const code = this.withUsualFlags(() => script.createCachedData());
        this.write(entry, code);
      }
    } catch {
      // An installation that cannot be written to is only slower.
    }
  }

  /** V8 rejects an entry that was made under other flags than those that are set when it is read. */
  private withUsualFlags<T>(work: () => T): T {
    if (this.isOptimising) return work();
    setV8Flag('--opt');
    const result = work();
    setV8Flag('--no-opt');
    return result;
  }

  private read(entry: string): Buffer | undefined {
    try {
      return readFileSync(join(this.dir, entry));
    } catch {
      return undefined;
    }
  }

  /** Every user of the installation runs this code, so only its owner may write to it, whatever the umask. */
  private write(entry: string, code: Buffer): void {
    // Not with its parents, which would bring back an installation that has been removed.
    if (!existsSync(this.dir)) mkdirSync(this.dir, { mode: 0o755 });
    const draft = join(this.dir, `${entry}.${process.pid}`);
    try {
      // Synced, because V8 trusts the content of an entry whose header is right.
      writeFileSync(draft, code, { mode: 0o644, flush: true });
      renameSync(draft, join(this.dir, entry));
    } finally {
      rmSync(draft, { force: true });
    }
  }
}
