import { loadSettings } from '../../src/settings/load-settings.ts';
import { OIDC_DEFAULTS, oidcTable } from '../../src/settings/oidc-settings.ts';
import { loadServerSettings, serverTable } from '../../src/settings/server-settings.ts';
import { type Setting, table } from '../../src/settings/table.ts';
import { code, markdownTable, page } from './markdown.ts';
import { type Schema, typeOf } from './workflow-keys.ts';

/** What a home with no config.yaml gets, by key. */
function defaults(): Record<string, string | number | boolean> {
  const host = new Map([['HOME', '/nonexistent']]);
  const settings = loadSettings({}, host);
  const server = loadServerSettings(settings, host);
  const hours = (ms: number): string => `${ms / 3_600_000}h`;
  return {
    [table.executionMode.key]: settings.isDistributed ? 'distributed' : 'local',
    [table.workerRuns.key]: settings.worker.maxActiveRuns,
    [table.workerPort.key]: settings.worker.healthPort,
    [table.queuesEnabled.key]: settings.queuesEnabled,
    [table.schedulerPort.key]: settings.scheduler.port,
    [table.retryWindow.key]: hours(settings.scheduler.retryWindowMs),
    [table.recursiveDiscovery.key]: settings.recursiveDiscovery,
    [table.discoversSymlinks.key]: settings.discoversSymlinks,
    [table.logFormat.key]: settings.logFormat,
    [serverTable.host.key]: server.host,
    [serverTable.port.key]: server.port,
    [serverTable.authMode.key]: server.authMode,
    [serverTable.sessionMs.key]: hours(server.sessionMs),
    [serverTable.mayRun.key]: server.permissions.run,
    [serverTable.mayWrite.key]: server.permissions.write,
    [serverTable.metrics.key]: server.metricsArePublic ? 'public' : 'private',
    [serverTable.webhookBytes.key]: server.maxWebhookBytes,
    [serverTable.headless.key]: server.headless,
    [oidcTable.scopes.key]: OIDC_DEFAULTS.scopes.join(),
    [oidcTable.buttonLabel.key]: OIDC_DEFAULTS.buttonLabel,
    [oidcTable.groupsClaim.key]: OIDC_DEFAULTS.groupsClaim,
    [oidcTable.defaultRole.key]: OIDC_DEFAULTS.defaultRole,
    [oidcTable.signsUp.key]: OIDC_DEFAULTS.signsUp,
  };
}

function settingsTable(settings: readonly Setting<unknown>[]): string {
  const byKey = defaults();
  const rows = settings.map(({ key, variables, kind, description }) => [
    code(key),
    variables.map((name) => code(`REPRISE_${name}`)).join(', '),
    typeOf(kind.schema as Schema),
    key in byKey ? code(String(byKey[key])) : '',
    description,
  ]);
  return markdownTable(['Key', 'Variable', 'Type', 'Default', 'Meaning'], rows);
}

export function settingsPage(): string {
  const under = (prefix: string): Setting<unknown>[] =>
    Object.values(table).filter(({ key }) => key.startsWith(prefix));
  const [paths, worker] = [under('paths.'), under('worker.')];
  return page(
    'Settings',
    'the tables of settings',
    'These are the keys of `config.yaml`. A dot stands for nesting, and each variable can also be spelled with `DAGU_`.\n[Configuration](configuration.md) says where the file is and which source wins.',
    '## General',
    settingsTable(Object.values(table).filter((each) => ![...paths, ...worker].includes(each))),
    '## Paths',
    'Their defaults depend on [the home](configuration.md#the-home).',
    settingsTable(paths),
    '## Server',
    'See [Server](server.md).',
    settingsTable(Object.values(serverTable)),
    '## Single sign-on',
    'See [Single sign-on](single-sign-on.md).',
    settingsTable(Object.values(oidcTable)),
    '## Workers',
    'See [Many machines](deployment.md#workers).',
    settingsTable(worker),
  );
}
