import { isFinished } from '../../run/status.ts';
import type { Span } from '../../run/trace/span.ts';
import { SpanFold } from '../../run/trace/span-fold.ts';
import type { Engine, TracedRun } from '../../runtime/context/engine.ts';
import { storedDefinition } from '../../runtime/definition/definition.ts';
import { parseEvent } from '../../runtime/journal/event-text.ts';
import type { OtlpClient } from './otlp-client.ts';

interface Member {
  readonly fold: SpanFold;
  /** Each with the position in the journal of the event that ended it. */
  unsent: { readonly position: number; readonly span: Span }[];
}

/** The SDK's default for one request. */
const BATCH_SIZE = 512;
/** Longer than a request takes, and short enough that an exporter that was killed does not hold up the next for long. */
const HOLD_MS = 30_000;

/** Exports the spans of one traced run and of its descendants, from where the last exporter stopped. */
export class TraceExport {
  private readonly members = new Map<string, Member>();

  constructor(
    private readonly engine: Engine,
    private readonly client: Pick<OtlpClient, 'send'>,
    readonly run: TracedRun,
  ) {}

  /** Sends the spans that have ended. False if another exporter has some of them. Throws if the collector fails. */
  async flush(): Promise<boolean> {
    let isWhole = true;
    for (const { key, seq } of await this.engine.store.traceExports.behind(this.run.key)) {
      const member = await this.read(key, seq);
      if (member?.fold.state.trace?.id !== this.run.traceId) continue;
      let isOurs = true;
      while (isOurs && member.unsent.length > 0) isOurs = await this.sendBatch(key, member);
      isWhole &&= isOurs;
      if (isOurs && isFinished(member.fold.state.status)) this.members.delete(key);
    }
    return isWhole;
  }

  /** The events are read with no secrets, so that none can reach a span. */
  private async read(key: string, seq: number): Promise<Member | undefined> {
    const { store } = this.engine;
    let member = this.members.get(key);
    if (member?.fold.state.position === seq) return member;
    for (const text of await store.events(key, member?.fold.state.position ?? 0, seq)) {
      const event = parseEvent(text, new Map());
      if (event.type === 'run.created') {
        const { definition, file, document } = event.origin;
        const { workflow } = (await storedDefinition(store, definition)).locate(file, document);
        member = { fold: new SpanFold(workflow, event), unsent: [] };
        this.members.set(key, member);
      } else if (member) {
        const { fold, unsent } = member;
        for (const span of fold.read(event)) unsent.push({ position: fold.state.position, span });
      }
    }
    return member;
  }

  private async sendBatch(key: string, member: Member): Promise<boolean> {
    const { store, clock } = this.engine;
    let sent = await store.traceExports.hold(key, clock.now(), clock.now() + HOLD_MS);
    if (sent === undefined) return false;
    const before = sent;
    try {
      const { position, origin } = member.fold.state;
      const unsent = member.unsent.filter((each) => each.position > before);
      // The spans of one event go together, since progress is counted in events.
      const through = Math.max(before, unsent[BATCH_SIZE]?.position ?? position);
      const batch = unsent.filter((each) => each.position <= through).map(({ span }) => span);
      if (batch.length > 0) await this.client.send(this.run, batch, origin.traceCarrier?.tracestate);
      member.unsent = unsent.slice(batch.length);
      sent = through;
    } finally {
      await store.traceExports.release(key, sent);
    }
    return true;
  }
}
