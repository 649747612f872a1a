import { oneOf, text, type Validator } from '../values/validator.ts';
import { dollars, prices } from './budget-settings.ts';
import { block, duration, names, port, queueLimits, timeZone, toggle } from './kinds.ts';
import { labels, positive } from './worker-settings.ts';

export interface Setting<T> {
  /** The dotted key in `config.yaml`. */
  readonly key: string;
  /** Its variables without the `REPRISE_` or `DAGU_` prefix, the preferred one first. */
  readonly variables: readonly string[];
  readonly kind: Validator<T>;
  readonly description: string;
}

export function setting<T>(key: string, variables: string[], kind: Validator<T>, description: string): Setting<T> {
  return { key, variables, kind, description };
}

/** Every setting that Reprise acts on, but for the server's. Parsing and the schema of `config.yaml` both come from here. */
export const table = {
  baseConfig: setting('paths.base_config', ['BASE_CONFIG'], text, 'The file of defaults under every workflow.'),
  workflowsDir: setting('paths.dags_dir', ['DAGS_DIR', 'DAGS'], text, 'The workflows directory.'),
  altWorkflowsDir: setting('paths.alt_dags_dir', ['ALT_DAGS_DIR'], text, 'A second workflows directory.'),
  repositories: setting(
    'repositories',
    ['REPOSITORIES'],
    names,
    'Repositories whose workflows are known everywhere, and whose schedules and webhooks are served.',
  ),
  dataDir: setting('paths.data_dir', ['DATA_DIR'], text, 'Run data is kept in its reprise/ subfolder.'),
  logDir: setting('paths.log_dir', ['LOG_DIR'], text, 'The directory of run and step logs.'),
  artifactDir: setting('paths.artifact_dir', ['ARTIFACT_DIR'], text, "The directory of runs' artifacts."),
  suspendFlagsDir: setting('paths.suspend_flags_dir', ['SUSPEND_FLAGS_DIR'], text, "Dagu's suspension flags."),
  wikiDir: setting('paths.wiki_dir', ['WIKI_DIR'], text, 'A directory of documents for steps to read.'),
  docsDir: setting('paths.docs_dir', ['DOCS_DIR'], text, 'Another name for wiki_dir.'),
  databaseUrl: setting('database_url', ['DATABASE_URL'], text, 'A PostgreSQL database that several machines share.'),
  executionMode: setting(
    'default_execution_mode',
    ['DEFAULT_EXECUTION_MODE'],
    oneOf('local', 'distributed'),
    'Whether a workflow with no worker_selector runs on a worker.',
  ),
  workerId: setting('worker.id', ['WORKER_ID'], text, "A worker's name."),
  workerLabels: setting('worker.labels', ['WORKER_LABELS'], labels, 'What worker_selector is matched against.'),
  workerRuns: setting('worker.max_active_runs', ['WORKER_MAX_ACTIVE_RUNS'], positive, 'The most runs on one worker.'),
  workerPort: setting('worker.health_port', ['WORKER_HEALTH_PORT'], port, "A worker's health port; 0 is none."),
  filesystem: setting('worker.filesystem', ['WORKER_FILESYSTEM'], text, 'A name for machines that see the same files.'),
  defaultShell: setting('default_shell', ['DEFAULT_SHELL'], text, 'The shell for workflows that name none.'),
  containerRuntime: setting(
    'container_runtime',
    ['CONTAINER_RUNTIME'],
    oneOf('docker', 'podman'),
    'What runs containers. The default is the first of the two on the PATH.',
  ),
  passthrough: setting('env_passthrough', ['ENV_PASSTHROUGH'], names, 'More host variables that steps inherit.'),
  passthroughPrefixes: setting(
    'env_passthrough_prefixes',
    ['ENV_PASSTHROUGH_PREFIXES'],
    names,
    'Steps also inherit the host variables that start with one of these.',
  ),
  queuesEnabled: setting('queues.enabled', ['QUEUE_ENABLED'], toggle, 'Whether runs can be queued.'),
  queueLimits: setting('queues.config', [], queueLimits, 'How many runs of each queue may be live at once.'),
  schedulerPort: setting(
    'scheduler.port',
    ['SCHEDULER_PORT'],
    port,
    "The port of the scheduler's health endpoint; 0 is none.",
  ),
  retryWindow: setting(
    'scheduler.retry_failure_window',
    ['SCHEDULER_RETRY_FAILURE_WINDOW'],
    duration,
    'How long an automatic retry may be overdue and still be made.',
  ),
  recursiveDiscovery: setting(
    'dag_discovery.recursive',
    ['DAG_DISCOVERY_RECURSIVE'],
    toggle,
    'Whether workflows are also found in subdirectories.',
  ),
  discoversSymlinks: setting(
    'dag_discovery.symlinks',
    ['DAG_DISCOVERY_SYMLINKS'],
    toggle,
    'Whether a workflow file that links outside the workflows directory is found.',
  ),
  usdPerDay: setting(
    'budget.usd_per_day',
    ['BUDGET_USD_PER_DAY'],
    dollars,
    'The most that all runs together may spend in any 24 hours.',
  ),
  prices: setting('prices', [], prices, 'Dollars for a million tokens, by model. They override the built-in table.'),
  logFormat: setting('log_format', ['LOG_FORMAT'], oneOf('text', 'json'), "The format of the engine's log lines."),
  timeZone: setting('tz', ['TZ'], timeZone, "The time zone, if not the system's."),
  notifications: setting('notifications', [], block, 'Notification channels, their rules and their mail server.'),
  encryptionKey: setting(
    'encryption_key',
    ['ENCRYPTION_KEY'],
    text,
    'Encrypts stored credentials, in place of a key file.',
  ),
  forgeWebhookSecret: setting(
    'forge.webhook_secret',
    ['FORGE_WEBHOOK_SECRET'],
    text,
    'The secret with which a forge signs its webhooks.',
  ),
  vaultAddress: setting('secrets.vault.address', ['SECRETS_VAULT_ADDRESS'], text, 'The URL of the Vault server.'),
  vaultToken: setting('secrets.vault.token', ['SECRETS_VAULT_TOKEN'], text, 'The token for the Vault server.'),
};
