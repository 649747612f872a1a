import { Undeliverable } from '../../actions/mail/smtp.ts';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { sendWorkflowMail } from '../../notify/mail.ts';
import type { Notification } from '../../notify/message.ts';
import { sendTo } from '../../notify/send.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { RunEnvironment } from '../../runtime/environment/environment.ts';
import { openEnvironment } from '../../runtime/environment/open-environment.ts';
import { openLineage } from '../../runtime/journal/find-run.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { readPlaces } from '../../runtime/journal/read-places.ts';
import { RunLog } from '../../runtime/journal/run-log.ts';
import type { Delivery } from '../../store/outbox.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { maskText } from '../../values/secrets.ts';
import { messageFor } from './message-for.ts';
import { readSetup } from './read-setup.ts';

export async function sendDelivery(engine: Engine, delivery: Delivery, signal: AbortSignal): Promise<void> {
  const message = await messageFor(engine, delivery);
  if (message.mail) return sendOwnMail(engine, message, signal);
  const setup = await readSetup(engine);
  const channel = setup.channels.find(({ id }) => id === delivery.channel);
  if (!channel) throw new Failure(`${engine.host.settings.paths.configFile} has no such channel any more`);
  if (!channel.enabled) throw new Failure('the channel is switched off');
  if (channel.settings.attachLogs) await fetchLogs(engine, message);
  await sendTo(channel, message, { setup, signal, host: engine.host.variables });
}

/** The workflow's `smtp` may read its secrets, so it is resolved here and now. */
async function sendOwnMail(engine: Engine, message: Notification, signal: AbortSignal): Promise<void> {
  const { key } = message.run;
  if (!(await engine.store.run(key))) throw new Undeliverable('its run has been deleted');
  const lineage = await openLineage(engine, key);
  const environment = engine.notifier.environments.get(key) ?? (await reopen(engine, lineage));
  await fetchLogs(engine, message);
  const { sections } = lineage[0].state.workflow;
  await sendWorkflowMail(message, { sections, scope: environment.scope }, signal).catch((error) => {
    const reason = maskText(messageOf(error), environment.secrets);
    throw error instanceof Undeliverable ? new Undeliverable(reason) : new Failure(reason);
  });
}

async function fetchLogs(engine: Engine, { run: { key, status }, steps }: Notification): Promise<void> {
  const places = engine.store.files && (await readPlaces(engine.store, key));
  const logs = steps.flatMap((step) => step.logs);
  if (places) await fetchFiles(engine, { origin: { key, places }, status }, 'logs', logs);
}

async function reopen(engine: Engine, [journal, parent, ...above]: [Journal, ...Journal[]]): Promise<RunEnvironment> {
  const environment = await openEnvironment(engine, journal, parent && (await reopen(engine, [parent, ...above])));
  if (environment.problem && JSON.stringify(journal.state.workflow.sections.smtp ?? '').includes('$')) {
    throw new Failure(environment.problem);
  }
  return environment;
}

/** Writes to the run's log and this process's. Returns false if the run can no longer be opened. */
export async function noteInRunLog(engine: Engine, key: string, message: string): Promise<boolean> {
  const { store, observer } = engine;
  const row = await store.run(key);
  const journal = row && (await Journal.open(engine, row).catch(() => undefined));
  if (!journal) return false;
  const log = new RunLog(journal, observer);
  log.notice(message);
  await log.close();
  return true;
}
