// Some of what the tests install needs a later Node than the oldest that Reprise runs on.
import { dirname } from 'node:path';
import { condaForgeBin } from './install-once.ts';

/** The directory of a `node` and `npm` of Node 24: the running one, `REPRISE_NODE_24_BIN`, or conda-forge's. */
export async function node24Bin(): Promise<string> {
  if (process.env.REPRISE_NODE_24_BIN) return process.env.REPRISE_NODE_24_BIN;
  if (process.versions.node.startsWith('24.')) return dirname(process.execPath);
  return condaForgeBin('node-24', 'nodejs=24', 'REPRISE_NODE_24_BIN');
}
