import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../values/exact-json.ts';
import { Failure, messageOf } from '../values/failure.ts';
import { isObject } from '../values/json.ts';
import type { Variables } from '../values/scope.ts';
import type { ConfigFile } from './config-file.ts';
import type { Home } from './home.ts';
import { findVariable, lookUp } from './lookup.ts';
import type { Settings } from './settings.ts';
import { table } from './table.ts';

const PINNED = 'REPRISE_PINNED_PATHS';

/** Builds the variables that let a child `reprise` process find the same paths, and reads those of a parent process. */
export class Locator {
  private readonly absolute: Record<string, string> = {};
  private readonly pins: Record<string, string> = {};

  constructor(
    private readonly home: Home,
    host: Variables,
  ) {
    // Inherited paths apply to one home only: a step that names another home must not write to this one's store.
    const inherited = parseJson(host.get(PINNED) ?? 'null');
    if (!isObject(inherited) || inherited.home !== home.configDir) return;
    for (const [key, path] of Object.entries(inherited)) if (typeof path === 'string') this.pins[key] = path;
  }

  pinned(key: string): string | undefined {
    return this.pins[key];
  }

  /** Passes a path to child processes: in the variable that named it, if any, or else in `REPRISE_PINNED_PATHS`. */
  record(key: string, path: string, variable: string | undefined): string {
    if (variable) this.absolute[variable] = path;
    else this.pins[key] = path;
    return path;
  }

  variables(): Record<string, string> {
    const hasPins = Object.keys(this.pins).length > 0;
    const pinned = JSON.stringify({ ...this.pins, home: this.home.configDir });
    return { ...this.home.locator, ...this.absolute, ...(hasPins && { [PINNED]: pinned }) };
  }
}

export interface Sources {
  readonly host: Variables;
  readonly config?: ConfigFile;
  readonly locator: Locator;
}

/** Finds the database URL. Steps do not inherit a URL from the environment, so they get the path of a file with it. */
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
