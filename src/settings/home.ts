import { existsSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import type { Variables } from '../values/scope.ts';
import { findVariable } from './lookup.ts';

export interface Home {
  /** Holds `config.yaml`, `base.yaml` and `dags/`, which Reprise shares with Dagu. */
  readonly configDir: string;
  /** Holds `logs/` and `data/artifacts/`, where scripts written for Dagu look. Each run has a folder of its own. */
  readonly outputDir: string;
  /** Holds the rest of what Reprise writes. */
  readonly stateDir: string;
  /** The variables that make another process use this home. A step that names another home overrides them. */
  readonly locator: Readonly<Record<string, string>>;
}

export function findHome(flag: string | undefined, host: Variables): Home {
  const named = flag || findVariable(host, ['HOME'])?.value;
  if (named) {
    const home = absolutePath(named, host);
    const locator = { DAGU_HOME: home, ...(host.get('REPRISE_HOME') && { REPRISE_HOME: home }) };
    return { configDir: home, outputDir: home, stateDir: join(home, 'reprise'), locator };
  }
  const [configDir, stateDir] = defaultDirs(host);
  return {
    configDir,
    // `~/.reprise` is laid out like a named home.
    outputDir: stateDir === join(configDir, 'reprise') ? configDir : stateDir,
    stateDir,
    locator: { REPRISE_DEFAULT_CONFIG_DIR: configDir, REPRISE_DEFAULT_STATE_DIR: stateDir },
  };
}

function defaultDirs(host: Variables): [config: string, state: string] {
  const [config, state] = [host.get('REPRISE_DEFAULT_CONFIG_DIR'), host.get('REPRISE_DEFAULT_STATE_DIR')];
  if (config && state) return [resolve(config), resolve(state)];
  // Laid out like a named home, so that naming it finds the same runs.
  const dotted = join(userHome(host), '.reprise');
  if (existsSync(dotted)) return [dotted, join(dotted, 'reprise')];
  return xdgDirs(host, 'reprise');
}

function xdgDirs(host: Variables, program: string): [config: string, state: string] {
  const xdg = (variable: string, fallback: string): string => {
    const base = host.get(variable);
    return join(base && isAbsolute(base) ? base : join(userHome(host), fallback), program);
  };
  return [xdg('XDG_CONFIG_HOME', '.config'), xdg('XDG_DATA_HOME', '.local/share')];
}

/** Where a Dagu with this configuration directory keeps its suspension flags. With no home, it keeps them apart. */
export function daguFlagDirs(configDir: string, host: Variables): string[] {
  const [config, state] = basename(configDir) === 'dagu' ? xdgDirs(host, 'dagu') : [];
  return [configDir, ...(state && config === configDir ? [state] : [])].map((dir) => join(dir, 'suspend'));
}

/** Expands a leading `~`. A relative path starts at `base`. */
export function absolutePath(path: string, host: Variables, base = '.'): string {
  return /^~(\/|$)/.test(path) ? join(userHome(host), path.slice(1)) : resolve(base, path);
}

function userHome(host: Variables): string {
  return resolve(host.get('HOME') || (require('node:os') as typeof import('node:os')).userInfo().homedir);
}
