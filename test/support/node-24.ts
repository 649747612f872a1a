// Some of what the tests install needs a later Node than the oldest that Reprise runs on.
import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const prefix = join(import.meta.dirname, '../../.cache/node-24');

/** The directory of a `node` and `npm` of Node 24: the running one, `REPRISE_NODE_24_BIN`, or conda-forge's. */
export async function node24Bin(): Promise<string> {
  if (process.env.REPRISE_NODE_24_BIN) return process.env.REPRISE_NODE_24_BIN;
  if (process.versions.node.startsWith('24.')) return dirname(process.execPath);
  if (!existsSync(join(prefix, 'installed'))) {
    // Test files run side by side, so each installs into a directory of its own, and the first to finish counts.
    const own = `${prefix}-${process.pid}`;
    const args = ['create', '--yes', '--quiet', '--prefix', own, '--channel', 'conda-forge', 'nodejs=24'];
    await promisify(execFile)('micromamba', args).catch((cause) => {
      throw new Error("Node 24 is needed: install micromamba, or set REPRISE_NODE_24_BIN to Node's bin", { cause });
    });
    writeFileSync(join(own, 'installed'), '');
    await symlink(own, prefix).catch((error) => (error.code === 'EEXIST' ? undefined : Promise.reject(error)));
  }
  return join(prefix, 'bin');
}
