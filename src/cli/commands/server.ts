import { setTimeout as sleep } from 'node:timers/promises';
import { openFirstWayIn } from '../../engine/access/first-start.ts';
import { linkUrl } from '../../engine/access/keys.ts';
import { noteServerUrl } from '../../engine/access/server-address.ts';
import type { Engine } from '../../engine/engine.ts';
import { isSchedulerUp } from '../../engine/requests/resume.ts';
import { type Listening, listen } from '../../http/server.ts';
import { Duty } from '../../scheduler/duty.ts';
import { QueueServer } from '../../scheduler/queues.ts';
import { runScheduler } from '../../scheduler/scheduler.ts';
import { keepSweeping } from '../../scheduler/sweeping.ts';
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
    // A run that a fault of the store made it drop has a living owner, so no other process would ever take it.
    const takeBack = new Duty(engine, signal, () => queues.adoptInterrupted({ onlyOwn: true }));
    const sweeping = keepSweeping(engine, signal);
    while (await sleep(TAKE_BACK_MS, true, { signal }).catch(() => false)) takeBack.poke();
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
    await engine.post.serve();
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
  const notices = [...host.settings.notices];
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
  const token = hasLogins ? await openFirstWayIn(engine, settings.initialAdmin, call.actor.name) : undefined;
  noteServerUrl(engine, url);
  const lines = [`Reprise is listening on ${serverUrl({ ...settings, publicUrl: undefined })}`];
  lines.push(`Its workflows are the files in ${call.host.settings.paths.workflowDirs.join(' and ')}`);
  if (token) lines.push(`Log in with this link, which works once: ${linkUrl(url, token)}`);
  else if (hasLogins) lines.push('For a login link, run: reprise keys link');
  print(lines.join('\n'));
}
