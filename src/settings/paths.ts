import { dirname, join } from 'node:path';
import type { Variables } from '../values/scope.ts';
import type { ConfigFile } from './config-file.ts';
import { absolutePath, daguFlagDirs, type Home } from './home.ts';
import type { Sources } from './locator.ts';
import { findVariable, lookUp } from './lookup.ts';
import type { Paths } from './settings.ts';
import { type Setting, table } from './table.ts';

export interface PathFlags {
  readonly workflowsDir?: string;
  readonly repositories?: readonly string[];
}

export function findPaths(home: Home, sources: Sources, given: PathFlags): Omit<Paths, 'configFile'> {
  const { host, config, locator } = sources;
  const find = (setting: Setting<string>, flag?: string): string | undefined => {
    const fromHost = findVariable(host, setting.variables);
    const named = flag || fromHost?.value || locator.pinned(setting.key);
    if (named) return locator.record(setting.key, absolutePath(named, host), fromHost?.variable);
    const written = lookUp(setting, host, config);
    if (!config || written === undefined) return undefined;
    const path = pathInFile(written, setting, config, host);
    const dependsOnHost = /^~|\$/.test(written);
    return dependsOnHost ? locator.record(setting.key, path, undefined) : path;
  };
  const second = find(table.altWorkflowsDir);
  // A configured data directory may be Dagu's, so Reprise keeps to a folder of its own in it.
  const sharedData = find(table.dataDir);
  const data = sharedData ? join(sharedData, 'reprise') : join(home.stateDir, 'data');
  const homeWorkflows = join(home.configDir, 'dags');
  const first = find(table.workflowsDir, given.workflowsDir) ?? homeWorkflows;
  const flags = find(table.suspendFlagsDir);
  // `--dags` may lead into a Dagu home that is not this one.
  const homes = [...new Set([home.configDir, dirname(first)])];
  return {
    baseConfig: find(table.baseConfig) ?? join(home.configDir, 'base.yaml'),
    workflowDirs: [first, ...(second ? [second] : [])],
    repositories: [
      ...(given.repositories ?? []).map((path) => absolutePath(path, host)),
      ...addedRepositories(sources),
    ],
    homeWorkflows,
    data,
    logs: find(table.logDir) ?? join(home.outputDir, 'logs'),
    artifacts: find(table.artifactDir) ?? join(sharedData ?? join(home.outputDir, 'data'), 'artifacts'),
    wiki: find(table.wikiDir) ?? find(table.docsDir),
    suspendFlags: flags ? [flags] : homes.flatMap((dir) => daguFlagDirs(dir, host)),
  };
}

function addedRepositories({ host, config }: Sources): string[] {
  const setting = table.repositories;
  const file = findVariable(host, setting.variables) ? undefined : config;
  const written = lookUp(setting, host, config) ?? [];
  return written.map((path) => (file ? pathInFile(path, setting, file, host) : absolutePath(path, host)));
}

/** Relative to the file, so that a command finds the same runs from any directory. */
function pathInFile(written: string, setting: Setting<unknown>, config: ConfigFile, host: Variables): string {
  const expanded = written.replace(/\$\{(\w+)\}|\$(\w+)/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? '';
    const value = host.get(name);
    if (!value) throw config.fault(setting.key.split('.'), `uses the variable ${name}, which is not set`);
    return value;
  });
  return absolutePath(expanded, host, dirname(config.path));
}
