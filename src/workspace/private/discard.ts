import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { layoutOf } from './layout.ts';

/** Removes a workspace's directory, and what crashes have left of others. Renaming it first makes that one step. */
export async function discardCache(dataDir: string): Promise<void> {
  const { cache } = layoutOf(dataDir);
  if (existsSync(cache)) await rename(cache, `${cache}.${randomUUID()}`);
  for (const name of existsSync(dataDir) ? await readdir(dataDir) : []) {
    if (!name.startsWith('workspace.')) continue;
    const remove = (): Promise<void> => rm(join(dataDir, name), { recursive: true, force: true, maxRetries: 10 });
    await remove().catch(() => makeWritable(join(dataDir, name)).then(remove));
  }
}

/** Some tools, such as Go's, leave directories read-only. */
async function makeWritable(dir: string): Promise<void> {
  await chmod(dir, 0o700);
  for (const entry of await readdir(dir, { withFileTypes: true }))
    if (entry.isDirectory()) await makeWritable(join(dir, entry.name));
}
