import { sampleMessage } from '../../notify/message.ts';
import { routesFor } from '../../notify/rules.ts';
import { sendTo } from '../../notify/send.ts';
import type { Channel } from '../../notify/setup.ts';
import type { NoticeEvent } from '../../run/notice.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { findWorkflow } from '../../runtime/definition/directory.ts';
import { Failure } from '../../values/failure.ts';
import { retryDeliveries } from './health.ts';
import { workspaceOf } from './message-for.ts';
import { cockpitUrl, readSetup } from './read-setup.ts';

export interface TestResult {
  readonly channelId: string;
  readonly name: string;
  readonly delivered: boolean;
  readonly error?: string;
}

const TIMEOUT_MS = 20_000;

/** Sends a sample at once, past the outbox. Its outcome marks the channel, whose waiting messages follow a success. */
export async function testChannel(
  engine: Engine,
  channel: Channel,
  name?: string,
  event?: NoticeEvent,
): Promise<TestResult> {
  const result = { channelId: channel.id, name: channel.name };
  const sending = {
    setup: await readSetup(engine),
    host: engine.host.variables,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  };
  try {
    await sendTo(channel, sampleMessage(cockpitUrl(engine), name, event), sending);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    await engine.store.outbox.markFailing(channel.id, error.message, Date.now());
    return { ...result, delivered: false, error: error.message };
  }
  await engine.store.outbox.markHealthy(channel.id, Date.now());
  await retryDeliveries(engine, channel.id);
  return { ...result, delivered: true };
}

/** Tries each channel that the workflow's rules lead to: for this event, or for any. */
export async function testRules(engine: Engine, fileName: string, event?: NoticeEvent): Promise<TestResult[]> {
  const { name, file, fileName: workflow } = findWorkflow(engine.host, fileName);
  const { rules, channels } = await readSetup(engine);
  const routes = routesFor(rules, { workflow, workspace: workspaceOf(file?.entry.labels ?? []) });
  const asking = routes.filter(({ events }) => !event || events.includes(event));
  const reached = channels.filter(({ id, enabled }) => enabled && asking.some(({ channelId }) => channelId === id));
  return Promise.all(reached.map((channel) => testChannel(engine, channel, name, event)));
}
