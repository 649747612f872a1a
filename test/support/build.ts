import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from '../../scripts/bundle.ts';

/** Builds a copy of the command for this test run alone, inside the checkout so that it finds its dependencies. */
export default async function setup() {
  const dir = join(import.meta.dirname, '../../.cache', `build-${process.pid}`);
  process.env.REPRISE_UNDER_TEST = await bundle(dir);
  return () => rmSync(dir, { recursive: true, force: true });
}
