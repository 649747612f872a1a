import { join } from 'node:path';
import { Failure } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';
import { type ConfigFile, readConfigFile } from './config-file.ts';
import { absolutePath, findHome } from './home.ts';
import { lookUp } from './lookup.ts';
import { findPaths } from './paths.ts';
import type { Settings } from './settings.ts';
import { type Setting, table } from './table.ts';

export interface SettingFlags {
  readonly home?: string;
  readonly config?: string;
  readonly workflowsDir?: string;
}

/** Reads at most one file, and creates nothing. */
export function loadSettings(flags: SettingFlags, host: Variables): Settings {
  const home = findHome(flags.home, host);
  const namedFile = flags.config || host.get('REPRISE_CONFIG');
  const configFile = namedFile ? absolutePath(namedFile, host) : join(home.configDir, 'config.yaml');
  const config = readConfigFile(configFile);
  if (namedFile && !config) throw new Failure(`config file not found: ${configFile}`);

  const { paths, locator } = findPaths(home, { host, config, workflowsDirFlag: flags.workflowsDir });
  const read = <T>(setting: Setting<T>): T | undefined => lookUp(setting, host, config)?.value;
  return {
    paths: { configFile, ...paths },
    locator: { ...home.locator, ...locator, ...(namedFile && { REPRISE_CONFIG: configFile }) },
    defaultShell: read(table.defaultShell),
    envPassthrough: read(table.passthrough) ?? [],
    envPassthroughPrefixes: read(table.passthroughPrefixes) ?? [],
    queuesEnabled: read(table.queuesEnabled) ?? true,
    queueLimits: read(table.queueLimits) ?? new Map(),
    recursiveDiscovery: read(table.recursiveDiscovery) ?? false,
    logFormat: read(table.logFormat) ?? 'text',
    timeZone: read(table.timeZone),
    vault: { address: read(table.vaultAddress), token: read(table.vaultToken) },
    notices: coordinatorNotices(host, config),
  };
}

function coordinatorNotices(host: Variables, config: ConfigFile | undefined): string[] {
  const ignored = [
    ...['coordinator', 'peer', 'worker.coordinators'].filter((key) => config?.get(key) !== undefined),
    ...[...host.keys()].filter((name) => /^(DAGU|REPRISE)_(COORDINATOR_|PEER_|WORKER_COORDINATORS$)/.test(name)),
  ];
  return ignored.length > 0 ? [`Reprise has no coordinator, so these settings are ignored: ${ignored.join(', ')}`] : [];
}
