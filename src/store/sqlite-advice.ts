const ADVICE: readonly (readonly [codes: RegExp, advice: string])[] = [
  [/^(SQLITE_FULL|SQLITE_IOERR|ENOSPC|EDQUOT)/, 'Check that its disk has room; nothing committed has been lost.'],
  [/^(SQLITE_READONLY|SQLITE_CANTOPEN|EACCES|EROFS)/, 'This user must be able to write to it and to its directory.'],
  [/^SQLITE_BUSY/, 'Another program holds its write lock; close that, or resume it if it is suspended.'],
  [/^SQLITE_(CORRUPT|NOTADB)/, 'It is damaged. Keep a copy of it, and restore a backup.'],
];

/** What to do about a fault of the store, as a sentence to append to its message. */
export function adviceOn(error: unknown): string {
  const code = error instanceof Error && 'code' in error ? String(error.code) : '';
  const advice = ADVICE.find(([codes]) => codes.test(code))?.[1];
  return advice ? `. ${advice}` : '';
}
