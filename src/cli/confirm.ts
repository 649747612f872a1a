import { createInterface } from 'node:readline';

/** The end of input counts as "no". */
export async function confirmed(warning: string): Promise<boolean> {
  process.stdout.write(`${warning}\nContinue? [y/N] `);
  for await (const line of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(line.trim());
  return false;
}
