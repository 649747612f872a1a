import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';
import type { ConfigFile } from './config-file.ts';
import type { Locator } from './locator.ts';
import { findVariable, lookUp } from './lookup.ts';
import type { Settings } from './settings.ts';
import { table } from './table.ts';

interface Sources {
  readonly host: Variables;
  readonly config?: ConfigFile;
  readonly locator: Locator;
}

/** A URL from the environment is kept from steps, so they are pointed to a file that holds it. */
export function findDatabase(
  dataDir: string,
  { host, config, locator }: Sources,
): Pick<Settings, 'databaseUrl' | 'databaseUrlFile'> {
  const url = findVariable(host, table.databaseUrl.variables)?.value;
  if (url) {
    const { host: server = '', pathname = '' } = URL.canParse(url) ? new URL(url) : {};
    const file = join(dataDir, 'databases', `${server}${pathname}`.replace(/[^\w.-]/g, '_'));
    return { databaseUrl: url, databaseUrlFile: locator.record('database', file, undefined) };
  }
  const file = locator.pinned('database');
  if (!file) return { databaseUrl: lookUp(table.databaseUrl, host, config) };
  try {
    return { databaseUrl: readFileSync(file, 'utf8') };
  } catch (error) {
    throw new Failure(`cannot find the store of the run that started this command: ${messageOf(error)}`);
  }
}
