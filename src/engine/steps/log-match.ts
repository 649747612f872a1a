import { createReadStream, existsSync } from 'node:fs';
import { compilePattern } from '../../values/pattern.ts';

/** Whether a line of the log holds one of the texts, or matches one of the `re:` patterns. */
export async function logMatches(path: string, patterns: readonly string[]): Promise<boolean | undefined> {
  if (!existsSync(path)) return undefined;
  const tests = patterns.map((pattern) =>
    pattern.startsWith('re:')
      ? compilePattern(pattern.slice(3))
      : { test: (line: string): boolean => line.includes(pattern) },
  );
  const { createInterface } = await import('node:readline');
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) if (tests.some((each) => each.test(line))) return true;
    return undefined;
  } finally {
    input.destroy();
  }
}
