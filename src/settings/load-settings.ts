import { join } from 'node:path';
import { Failure } from '../values/failure.ts';
import type { Variables } from '../values/scope.ts';
import { checkBudgetKeys } from './budget-settings.ts';
import { type ConfigFile, readConfigFile } from './config-file.ts';
import { absolutePath, findHome } from './home.ts';
import { findDatabase, Locator } from './locator.ts';
import { lookUp } from './lookup.ts';
import { findPaths, type PathFlags } from './paths.ts';
import type { Settings } from './settings.ts';
import { type Setting, table } from './table.ts';

interface SettingFlags extends PathFlags {
  readonly home?: string;
  readonly config?: string;
}

/** Reads at most one file, and creates nothing. */
export function loadSettings(flags: SettingFlags, host: Variables): Settings {
  const home = findHome(flags.home, host);
  const locator = new Locator(home, host);
  const variable = host.get('REPRISE_CONFIG') ? 'REPRISE_CONFIG' : undefined;
  const namedFile = flags.config || host.get('REPRISE_CONFIG') || locator.pinned('config');
  const configFile = namedFile
    ? locator.record('config', absolutePath(namedFile, host), variable)
    : join(home.configDir, 'config.yaml');
  const config = readConfigFile(configFile);
  if (namedFile && !config) throw new Failure(`config file not found: ${configFile}`);
  checkBudgetKeys(config);

  const paths = findPaths(home, { host, config, locator }, flags);
  const read = <T>(setting: Setting<T>): T | undefined => lookUp(setting, host, config);
  return {
    paths: { configFile, ...paths },
    ...findDatabase(paths.data, { host, config, locator }),
    locator: locator.variables(),
    isDistributed: read(table.executionMode) === 'distributed',
    worker: {
      id: read(table.workerId),
      labels: read(table.workerLabels) ?? {},
      maxActiveRuns: read(table.workerRuns) ?? 100,
      filesystem: read(table.filesystem),
      healthPort: read(table.workerPort) ?? 8092,
    },
    defaultShell: read(table.defaultShell),
    containerRuntime: read(table.containerRuntime),
    envPassthrough: read(table.passthrough) ?? [],
    envPassthroughPrefixes: read(table.passthroughPrefixes) ?? [],
    queuesEnabled: read(table.queuesEnabled) ?? true,
    queueLimits: read(table.queueLimits) ?? new Map(),
    scheduler: { port: read(table.schedulerPort) ?? 8090, retryWindowMs: read(table.retryWindow) ?? 86_400_000 },
    recursiveDiscovery: read(table.recursiveDiscovery) ?? false,
    discoversSymlinks: read(table.discoversSymlinks) ?? false,
    usdPerDay: read(table.usdPerDay),
    prices: read(table.prices) ?? {},
    logFormat: read(table.logFormat) ?? 'text',
    timeZone: read(table.timeZone),
    notifications: read(table.notifications),
    encryptionKey: read(table.encryptionKey),
    forgeWebhookSecret: read(table.forgeWebhookSecret),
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
