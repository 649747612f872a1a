import type { FileChanges } from './evidence.ts';

const NAMED_FILES = 5;

/** `2 files changed: a.ts, b.ts` */
export function describeChanges({ count, files }: FileChanges): string {
  if (count === 0) return 'no files changed';
  const names = files.slice(0, NAMED_FILES).map(({ path }) => path);
  if (count > names.length) names.push(`and ${count - names.length} more`);
  return `${count} ${count === 1 ? 'file' : 'files'} changed: ${names.join(', ')}`;
}
