import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { command, eventually } from './sandbox.ts';

/** Calls `install` unless it has filled `prefix` before. Test files run side by side, so they take turns at this. */
export async function installOnce(prefix, install) {
  const marker = join(prefix, 'installed');
  if (existsSync(marker)) return;
  // Beside the command that this test run built, so that a run that was killed leaves no lock for the next.
  const lock = join(dirname(command()), `${basename(prefix)}.lock`);
  await eventually(`another test to install ${prefix}`, () => takes(lock), 900);
  try {
    if (!existsSync(marker)) await install();
    writeFileSync(marker, '');
  } finally {
    rmdirSync(lock);
  }
}

/** Installs a conda-forge package into `.cache/<name>` and returns its `bin`. `variable` names a way to do without. */
export async function condaForgeBin(name, spec, variable = undefined) {
  const prefix = join(import.meta.dirname, '../../.cache', name);
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  await installOnce(prefix, () => promisify(execFile)('micromamba', [...args, spec])).catch((cause) => {
    throw new Error(`${spec} is needed: install micromamba${variable ? `, or set ${variable}` : ''}`, { cause });
  });
  return join(prefix, 'bin');
}

function takes(lock) {
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if (error.code === 'EEXIST') return false;
    throw error;
  }
}
