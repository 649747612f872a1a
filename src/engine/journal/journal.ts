import { apply, fold } from '../../run/apply.ts';
import type { Fact, RunEvent, RunOrigin, RunPlaces } from '../../run/events.ts';
import { noticesOf } from '../../run/notices.ts';
import type { RunState } from '../../run/state.ts';
import { type RunSummary, summarise } from '../../run/summary.ts';
import { placesHere, type StoredPlaces, storedPlaces } from '../../store/places.ts';
import { type Claim, Conflict, type RunChange, type RunRow, type Store } from '../../store/store.ts';
import type { Variables } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import { type Located, remember, storedDefinition } from '../definition/definition.ts';
import { dispatchFor } from './dispatch-for.ts';
import { eventText, parseEvent } from './event-text.ts';
import { outboxEntry } from './outbox-entries.ts';

const noSecrets: Variables = new Map();

/** A run's state with the way to change it: stage facts, which apply at once, and then commit them. */
export class Journal {
  /** Once this process has claimed the run. */
  epoch?: number;
  /** When it was read, the run was running and its process had died. */
  wasInterrupted = false;
  private storedEpoch = 0;
  private staged: RunEvent[] = [];
  private extras: Pick<RunChange, 'claim' | 'pinned' | 'slots' | 'unless'> = {};
  private storedSummary?: string;
  private hasFailedToCommit = false;

  private constructor(
    readonly store: Store,
    readonly located: Located,
    public state: RunState,
    public secrets: Variables,
    private readonly storedPlaces: StoredPlaces,
  ) {}

  /** Nothing is stored until the first commit. */
  static create(store: Store, located: Located, origin: RunOrigin): Journal {
    const stored = storedPlaces(store.roots, origin.places);
    const places = placesHere(store.roots, origin.key, stored);
    remember(located.definition);
    const created: RunEvent = { type: 'run.created', origin: { ...origin, places }, at: Date.now() };
    const journal = new Journal(store, located, fold(located.workflow, [created]), noSecrets, stored);
    journal.staged.push(created);
    return journal;
  }

  static async open(store: Store, row: RunRow, secrets = noSecrets): Promise<Journal> {
    // Events past the row would pair a newer journal with an older owner. A commit finds out that there are more.
    const events = (await store.events(row.key, 0, row.seq)).map((text) => parseEvent(text, secrets));
    const [first] = events;
    if (first?.type !== 'run.created') throw new Error(`run ${row.name}:${row.id} has no journal`);
    const located = (await storedDefinition(store, row.definition)).locate(first.origin.file, first.origin.document);
    const stored = first.origin.places;
    events[0] = withPlaces(first, placesHere(store.roots, row.key, stored));
    const journal = new Journal(store, located, fold(located.workflow, events), secrets, stored);
    journal.wasInterrupted = row.isOrphaned === true;
    journal.storedEpoch = row.epoch;
    return journal;
  }

  get key(): string {
    return this.state.origin.key;
  }

  get isNew(): boolean {
    return this.storedSeq === 0;
  }

  get wasNeverClaimed(): boolean {
    return this.storedEpoch === 0;
  }

  get hasStaged(): boolean {
    return this.staged.length > 0;
  }

  stage(fact: Fact, at = Date.now()): void {
    const event = { ...fact, at };
    apply(this.state, event);
    this.staged.push(event);
  }

  stageClaim(claim: Claim): void {
    this.extras = { ...this.extras, claim };
  }

  stageSlots(slots: RunChange['slots']): void {
    this.extras = { ...this.extras, slots };
  }

  stageUnless(unless: RunChange['unless']): void {
    this.extras = { ...this.extras, unless };
  }

  stagePinned(pinned: string | null): void {
    this.extras = { ...this.extras, pinned };
  }

  /** This machine is going to run the steps, and so uses the workflow's own directories as they are written. */
  placeForSteps(): void {
    Object.assign(this.state.origin.places, placesHere(this.store.roots, this.key, this.storedPlaces, true));
  }

  /** From now on these are masked in what is stored, and what was stored earlier has them back. */
  async unlock(secrets: Variables): Promise<void> {
    this.secrets = secrets;
    if (secrets.size === 0 || this.isNew) return;
    const texts = await this.store.events(this.key, 0, this.storedSeq);
    this.state = fold(this.located.workflow, [...texts.map((text) => this.parse(text)), ...this.staged]);
  }

  /** Commits what is staged here and in the other journals, all or nothing. Throws a `Conflict` when a rival was first. */
  async commit(...others: readonly Journal[]): Promise<readonly RunEvent[]> {
    const journals = [this, ...others].filter((journal) => journal.hasStaged);
    const changes = journals.map((journal) => journal.change());
    const [first] = changes;
    try {
      if (first) await this.store.commit(changes);
    } catch (error) {
      // A commit whose answer was lost may have been made all the same, this time or the time before.
      const isInDoubt = this.hasFailedToCommit || !(error instanceof Conflict);
      this.hasFailedToCommit = isInDoubt;
      if (!first || !isInDoubt || !(await this.isStored(first))) throw error;
    }
    this.hasFailedToCommit = false;
    const events = this.staged;
    for (const [index, journal] of journals.entries()) journal.committed(changes[index]);
    return events;
  }

  /** Applies what others have appended. With anything staged, it first goes back to what is stored. */
  async catchUp(): Promise<readonly RunEvent[]> {
    const known = this.storedSeq;
    const from = this.hasStaged ? 0 : known;
    const events = (await this.store.events(this.key, from)).map((text) => this.parse(text));
    if (this.hasStaged) this.state = fold(this.located.workflow, events);
    else for (const event of events) apply(this.state, event);
    this.staged = [];
    this.extras = {};
    const news = events.slice(known - from);
    if (news.length > 0) this.storedSummary = undefined;
    return news;
  }

  private parse(text: string): RunEvent {
    return withPlaces(parseEvent(text, this.secrets), this.state.origin.places);
  }

  private async isStored({ key, expectedSeq, events }: RunChange): Promise<boolean> {
    const stored = await this.store.events(key, expectedSeq, expectedSeq + events.length);
    return events.every((text, index) => stored[index] === text);
  }

  private get storedSeq(): number {
    return this.state.position - this.staged.length;
  }

  private change(): RunChange {
    const { origin, createdAt, status } = this.state;
    const { key, name, id, definition, queue, labels, parent, root } = origin;
    const identity = {
      key,
      name,
      id,
      definition,
      queue,
      labels,
      createdAt,
      parentKey: parent?.key,
      rootKey: root?.key ?? key,
    };
    const summary = masked({ ...summarise(this.state), artifactsDir: this.storedPlaces.artifactsDir }, this.secrets);
    return {
      key,
      expectedSeq: this.storedSeq,
      expectedEpoch: this.epoch,
      events: this.staged.map((event) => eventText(withPlaces(event, this.storedPlaces as RunPlaces), this.secrets)),
      summary: JSON.stringify(summary) === this.storedSummary ? undefined : summary,
      create: this.isNew ? { identity, definitionText: this.located.definition.text } : undefined,
      outbox: noticesOf(this.state, this.staged, (text) => maskText(text, this.secrets)).map(outboxEntry),
      dispatch: dispatchFor(this.state, this.staged),
      ...this.extras,
      ...(status === 'succeeded' && { pinned: null }),
    };
  }

  private committed(change?: RunChange): void {
    if (change?.summary) this.storedSummary = JSON.stringify(change.summary);
    if (change?.claim) {
      this.storedEpoch += 1;
      this.epoch = this.storedEpoch;
    }
    this.staged = [];
    this.extras = {};
  }
}

function withPlaces(event: RunEvent, places: RunPlaces): RunEvent {
  return event.type === 'run.created' ? { ...event, origin: { ...event.origin, places } } : event;
}

function masked(summary: RunSummary, secrets: Variables): RunSummary {
  if (secrets.size === 0) return summary;
  const mask = (text: string): string => maskText(text, secrets);
  return {
    ...summary,
    params: mask(summary.params),
    error: summary.error && mask(summary.error),
    openTasks: summary.openTasks.map((task) => ({ ...task, prompt: mask(task.prompt) })),
  };
}
