import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { keepSweeping } from '../../cluster/files/sweep.ts';
import { type Listening, listen } from '../../http/server.ts';
import { BackgroundTask } from '../../runtime/context/background-task.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { repositoryProblems, workflowDirectories } from '../../runtime/definition/lookup.ts';
import { runScheduler } from '../../scheduler/scheduler.ts';
import { createFirstCredential } from '../../services/access/first-start.ts';
import { linkUrl } from '../../services/access/keys.ts';
import { noteServerUrl } from '../../services/access/server-address.ts';
import { QueueServer } from '../../services/queues/queue-server.ts';
import { isSchedulerUp } from '../../services/runs/resume.ts';
import { loadServerSettings, type ServerSettings, serverUrl } from '../../settings/server-settings.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { openWhenUp } from '../open-when-up.ts';
import { print } from '../print/output.ts';
import { onStopSignal } from '../signals.ts';

const TAKE_BACK_MS = 2000;

export function server(call: Invocation): Promise<void> {
  return serve(call, async (engine, signal) => {
    // These are most likely the runs that this server left when it last stopped.
    const queues = new QueueServer(engine, signal, () => {});
    if (!(await isSchedulerUp(engine))) await queues.adoptInterrupted();
    // A run that this server dropped after a store error still has a live owner, so no other process would adopt it.
    const takeBack = new BackgroundTask(engine, signal, () => queues.adoptInterrupted({ onlyOwn: true }));
    const sweeping = keepSweeping(engine, signal);
    while (await sleep(TAKE_BACK_MS, true, { signal }).catch(() => false)) takeBack.wake();
    await Promise.all([takeBack.done(), sweeping]);
  });
}

export function startAll(call: Invocation): Promise<void> {
  return serve(call, runScheduler);
}

async function serve(
  call: Invocation,
  meanwhile: (engine: Engine, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const stopping = new AbortController();
  onStopSignal(() => stopping.abort());
  const settings = settingsOf(call);
  const engine = await openWhenUp(call, stopping.signal);
  const listening = await listen(engine, settings);
  try {
    for (const notice of noticesOf(call, listening)) call.log('warn', notice);
    await announce(call, engine, listening.settings);
    await engine.notifier.serve();
    await meanwhile(engine, stopping.signal);
  } finally {
    await listening.close();
  }
  call.log('info', 'server stopped');
}

function settingsOf({ host, flags }: Invocation): ServerSettings {
  const settings = loadServerSettings(host.settings, host.variables);
  const port = flags.count('port') ?? settings.port;
  if (port > 65_535) throw new Failure('--port must be a port number from 0 to 65535');
  return { ...settings, host: flags.text('host') ?? settings.host, port };
}

function noticesOf({ host, flags, line }: Invocation, { settings, isLoopback }: Listening): string[] {
  const notices = [...host.settings.notices, ...repositoryProblems(host)];
  if (line.command.flags.some(({ name }) => /^(coordinator|peer)\./.test(name) && flags.has(name))) {
    notices.push('Reprise has no coordinator, so the --coordinator and --peer flags are ignored');
  }
  for (const origin of settings.allowedOrigins.filter((each) => !/^https?:\/\/[^*]+$/.test(each))) {
    notices.push(`cors_allowed_origins: "${origin}" is ignored; name each origin, such as https://tools.example.com`);
  }
  if (!isLoopback && !settings.tls.certFile && !settings.publicUrl?.startsWith('https:')) {
    notices.push('credentials will cross the network unencrypted; set tls.cert_file and tls.key_file, or use a proxy');
  }
  return notices;
}

async function announce(call: Invocation, engine: Engine, settings: ServerSettings): Promise<void> {
  const url = serverUrl(settings);
  const hasLogins = settings.authMode === 'builtin';
  const token = hasLogins ? await createFirstCredential(engine, settings.initialAdmin, call.actor.name) : undefined;
  noteServerUrl(engine, url);
  const dirs = workflowDirectories(call.host).filter(({ path, repository }) => !repository || existsSync(path));
  const lines = [`Reprise is listening on ${serverUrl({ ...settings, publicUrl: undefined })}`];
  lines.push(`Its workflows are the files in ${dirs.map(({ path }) => path).join(' and ')}`);
  for (const { repository } of dirs.filter(({ isAdded }) => !isAdded))
    lines.push(`The schedules and webhooks of ${repository?.root} are not served; --repository adds it`);
  if (token) lines.push(`Log in with this link, which works once: ${linkUrl(url, token)}`);
  else if (hasLogins) lines.push('For a login link, run: reprise keys link');
  print(lines.join('\n'));
}
