// Some of what the tests install needs a later Node than the oldest that Reprise runs on.
import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { installOnce } from './install-once.ts';

const prefix = join(import.meta.dirname, '../../.cache/node-24');

/** The directory of a `node` and `npm` of Node 24: the running one, `REPRISE_NODE_24_BIN`, or conda-forge's. */
export async function node24Bin(): Promise<string> {
  if (process.env.REPRISE_NODE_24_BIN) return process.env.REPRISE_NODE_24_BIN;
  if (process.versions.node.startsWith('24.')) return dirname(process.execPath);
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', 'nodejs=24'];
  await installOnce(prefix, () => promisify(execFile)('micromamba', args)).catch((cause) => {
    throw new Error("Node 24 is needed: install micromamba, or set REPRISE_NODE_24_BIN to Node's bin", { cause });
  });
  return join(prefix, 'bin');
}
