import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundle } from '../../scripts/bundle.ts';
import { bundleWeb } from '../../scripts/bundle-web.ts';

/** Builds a copy of the command, with Cockpit, for this test run alone. */
export default async function setup() {
  const dir = join(import.meta.dirname, '../../.cache', `build-full-${process.pid}`);
  process.env.REPRISE_UNDER_TEST = await bundle(dir);
  await bundleWeb(dir);
  return () => rmSync(dir, { recursive: true, force: true });
}
