import { statSync } from 'node:fs';
import { StoreGone } from '../values/failure.ts';

const ADVICE: readonly (readonly [codes: RegExp, advice: string])[] = [
  [/^(SQLITE_FULL|SQLITE_IOERR|ENOSPC|EDQUOT)/, 'Check that its disk has room; nothing committed has been lost.'],
  [/^(SQLITE_READONLY|SQLITE_CANTOPEN|EACCES|EROFS)/, 'This user must be able to write to it and to its directory.'],
  [/^SQLITE_BUSY/, 'Another program holds its write lock; close that, or resume it if it is suspended.'],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'It is damaged. Keep a copy of it, and restore a backup.'],
];

/** Advice for a SQLite error, as a sentence to append to its message. */
export function adviceOn(error: unknown): string {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  const advice = ADVICE.find(([codes]) => codes.test(code))?.[1];
  return advice ? `. ${advice}` : '';
}

/**
 * Returns a check that throws once the open database, or its write-ahead log, has been removed or replaced. SQLite
 * would go on committing to files that no other process can find.
 */
export function removalCheck(file: string): () => void {
  const paths = [file, `${file}-wal`];
  const inodeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.ino;
  const opened = paths.map(inodeOf);
  return (): void => {
    const gone = paths.find((path, index) => inodeOf(path) !== opened[index]);
    if (gone) {
      throw new StoreGone(
        `cannot use the store: ${gone} was removed or replaced while it was open, so nothing more can be recorded. ` +
          'Restore a backup if you have one, and restart any server or scheduler.',
        { cause: gone },
      );
    }
  };
}
