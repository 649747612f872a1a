import { dirname, join } from 'node:path';
import type { Variables } from '../values/scope.ts';
import type { ConfigFile } from './config-file.ts';
import { absolutePath, type Home } from './home.ts';
import { lookUp } from './lookup.ts';
import type { Paths } from './settings.ts';
import { type Setting, table } from './table.ts';

export interface PathSources {
  readonly host: Variables;
  readonly config: ConfigFile | undefined;
  readonly workflowsDirFlag: string | undefined;
}

/** The paths, and as variables those that another process could not work out from the home alone. */
export function findPaths(
  home: Home,
  { host, config, workflowsDirFlag }: PathSources,
): { paths: Omit<Paths, 'configFile'>; locator: Record<string, string> } {
  const locator: Record<string, string> = {};
  const find = (setting: Setting<string>, flag?: string): string | undefined => {
    const ownVariable = `REPRISE_${setting.variables[0]}`;
    const found = flag ? { value: flag, variable: ownVariable } : lookUp(setting, host, config);
    if (!found) return undefined;
    const isFromFile = config && !found.variable;
    const path = isFromFile ? pathInFile(found.value, setting, config, host) : absolutePath(found.value, host);
    if (!isFromFile || /^~|\$/.test(found.value)) locator[found.variable ?? ownVariable] = path;
    return path;
  };
  const second = find(table.altWorkflowsDir);
  // A configured data directory may be Dagu's, so Reprise keeps to a folder of its own in it.
  const sharedData = find(table.dataDir);
  const data = sharedData ? join(sharedData, 'reprise') : join(home.stateDir, 'data');
  const paths: Omit<Paths, 'configFile'> = {
    baseConfig: find(table.baseConfig) ?? join(home.configDir, 'base.yaml'),
    workflowDirs: [
      find(table.workflowsDir, workflowsDirFlag) ?? join(home.configDir, 'dags'),
      ...(second ? [second] : []),
    ],
    data,
    logs: find(table.logDir) ?? join(home.stateDir, 'logs'),
    artifacts: find(table.artifactDir) ?? join(sharedData ? data : home.stateDir, 'artifacts'),
    wiki: find(table.wikiDir) ?? find(table.docsDir),
  };
  return { paths, locator };
}

/** Relative to the file, so that a command finds the same runs from any directory. */
function pathInFile(written: string, setting: Setting<string>, config: ConfigFile, host: Variables): string {
  const expanded = written.replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? '';
    const value = host.get(name);
    if (!value) throw config.fault(setting.key.split('.'), `uses the variable ${name}, which is not set`);
    return value;
  });
  return absolutePath(expanded, host, dirname(config.path));
}
