import type { Clock } from '../../process/clock.ts';
import type { Files } from '../../process/files.ts';
import { apply, fold } from '../../run/apply.ts';
import { newsForParent } from '../../run/children.ts';
import type { ChildNews, Fact, RunEvent, RunOrigin, RunPlaces } from '../../run/events.ts';
import { itemKeyOf } from '../../run/item.ts';
import { noticesOf } from '../../run/notice.ts';
import type { RunState } from '../../run/state.ts';
import { isFinished } from '../../run/status.ts';
import { type RunSummary, summarise } from '../../run/views/summary.ts';
import { placesHere, type StoredPlaces, storedPlaces } from '../../store/places.ts';
import { type Claim, Conflict, type RunChange, type RunRow, type Store } from '../../store/store.ts';
import type { Variables } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import { type LoadedWorkflow, remember, storedDefinition } from '../definition/definition.ts';
import { dispatchFor } from './dispatch-for.ts';
import { eventText, parseEvent } from './event-text.ts';
import { outboxEntry, unloadableEntry } from './outbox-entries.ts';
import { spendingEntries } from './spending-entries.ts';

const noSecrets: Variables = new Map();

/** Where a journal is stored, what dates its events, and where the run's own log goes. An `Engine` is one. */
export interface JournalHome {
  readonly store: Store;
  readonly clock: Clock;
  readonly files: Files;
}

/** A run's state with the way to change it: stage facts, which apply at once, and then commit them. */
export class Journal implements JournalHome {
  readonly store: Store;
  readonly clock: Clock;
  readonly files: Files;
  /** Set once this process has claimed the run. Commits fail if another process has claimed it since. */
  epoch?: number;
  /** When it was read, the run was running and its process had died. */
  wasInterrupted = false;
  private storedEpoch = 0;
  private staged: RunEvent[] = [];
  private extras: Pick<RunChange, 'claim' | 'item' | 'pinned' | 'slots' | 'unless'> = {};
  private storedSummary?: string;
  private isSilenced = false;
  private hasFailedToCommit = false;

  private constructor(
    home: JournalHome,
    readonly loaded: LoadedWorkflow,
    public state: RunState,
    public secrets: Variables,
    private readonly storedPlaces: StoredPlaces,
  ) {
    this.store = home.store;
    this.clock = home.clock;
    this.files = home.files;
  }

  /** Nothing is stored until the first commit. */
  static create(home: JournalHome, loaded: LoadedWorkflow, origin: RunOrigin): Journal {
    const { store, clock } = home;
    const stored = storedPlaces(store.roots, origin.places);
    const places = placesHere(store.roots, origin.key, stored);
    remember(loaded.definition);
    const created: RunEvent = { type: 'run.created', origin: { ...origin, places }, at: clock.now() };
    const journal = new Journal(home, loaded, fold(loaded.workflow, [created]), noSecrets, stored);
    journal.staged.push(created);
    return journal;
  }

  static async open(home: JournalHome, row: RunRow, secrets = noSecrets): Promise<Journal> {
    const { store } = home;
    // Events past the row would pair a newer journal with an older owner. A commit finds out that there are more.
    const events = (await store.events(row.key, 0, row.seq)).map((text) => parseEvent(text, secrets));
    const [first] = events;
    if (first?.type !== 'run.created') throw new Error(`run ${row.name}:${row.id} has no journal`);
    const loaded = (await storedDefinition(store, row.definition)).locate(first.origin.file, first.origin.document);
    const stored = first.origin.places;
    events[0] = withPlaces(first, placesHere(store.roots, row.key, stored));
    const journal = new Journal(home, loaded, fold(loaded.workflow, events), secrets, stored);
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

  stage(fact: Fact, at = this.clock.now()): void {
    const event = { ...fact, at };
    apply(this.state, event);
    this.staged.push(event);
  }

  /** What is staged is another run's history, which calls for no notification and no worker. */
  silenceStaged(): void {
    this.isSilenced = true;
  }

  /** The stored events, with the secrets that the journal has been unlocked with. */
  async events(): Promise<RunEvent[]> {
    return (await this.store.events(this.key, 0, this.storedSeq)).map((text) => this.parse(text));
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

  /** Has the commit refused if another run has this one's item. */
  stageItemClaim(isOnce?: boolean): void {
    const key = this.itemKey;
    if (key) this.extras = { ...this.extras, item: { key, isOnce } };
  }

  stagePinned(pinned: string | null): void {
    this.extras = { ...this.extras, pinned };
  }

  /** Switches to the workflow's own directories as written, because this machine is about to run the steps. */
  placeForSteps(): void {
    Object.assign(this.state.origin.places, placesHere(this.store.roots, this.key, this.storedPlaces, true));
  }

  /** Sets the run's secrets: new events are stored with them masked, and stored events are read with them restored. */
  async unlock(secrets: Variables): Promise<void> {
    this.secrets = secrets;
    if (secrets.size === 0 || this.isNew) return;
    this.state = fold(this.loaded.workflow, [...(await this.events()), ...this.staged]);
  }

  /**
   * Commits what is staged here and in the other journals, all or nothing, together with the news that their parents
   * need. Throws a `Conflict` when another process changed one of the given journals first.
   */
  async commit(...others: readonly Journal[]): Promise<readonly RunEvent[]> {
    const given = [this, ...others];
    for (;;) {
      const journals = given.some((journal) => journal.news()) ? await this.withParents(given) : given;
      try {
        return await this.commitAll(journals.filter((journal) => journal.hasStaged));
      } catch (error) {
        if (!(error instanceof Conflict) || given.some(({ key }) => key === error.key) || journals === given)
          throw error;
      }
    }
  }

  /** Fails a run whose journal cannot be opened, and which therefore has no state to stage that on. */
  static async failUnreadable(home: JournalHome, row: RunRow, error: string): Promise<void> {
    const at = home.clock.now();
    const { key, id, seq, trigger, params, queuedAt, startedAt, parentKey } = row;
    const change: RunChange = {
      key,
      expectedSeq: seq,
      events: [eventText({ type: 'run.ended', status: 'failed', error, at }, noSecrets)],
      summary: { status: 'failed', trigger, params, queuedAt, startedAt, endedAt: at, error, openTasks: [] },
      outbox: [unloadableEntry(row, error, at)],
      dispatch: null,
    };
    const parent = await Journal.openKey(home, parentKey);
    parent?.stage({ type: 'child.changed', child: id });
    const above = parent ? await parent.withParents([parent]) : [];
    await home.store.commit([change, ...above.map((journal) => journal.change())]);
  }

  private static async openKey(home: JournalHome, key?: string): Promise<Journal | undefined> {
    const row = key === undefined ? undefined : await home.store.run(key);
    return row && Journal.open(home, row);
  }

  private news(): ChildNews | undefined {
    return this.hasStaged ? newsForParent(this.state, this.staged) : undefined;
  }

  /** Stages each journal's news on its parent, which may have news of its own in turn. */
  private async withParents(given: readonly Journal[]): Promise<Journal[]> {
    const journals = [...given];
    const told = new Set<Journal>();
    for (const child of journals) {
      for (let each: Journal | undefined = child; each && !told.has(each); ) {
        const news = each.news();
        if (!news) break;
        told.add(each);
        const key: string | undefined = each.state.origin.parent?.key;
        each = journals.find((journal) => journal.key === key) ?? (await Journal.openKey(this, key));
        each?.stage(news);
        if (each && !journals.includes(each)) journals.push(each);
      }
    }
    return journals;
  }

  private async commitAll(journals: readonly Journal[]): Promise<readonly RunEvent[]> {
    const changes = journals.map((journal) => journal.change());
    for (const [index, journal] of journals.entries()) {
      const change = changes[index];
      if (change && journal.needsDigest)
        changes[index] = await (await import('./digests.ts')).withDigest(this.store, journal.state, change);
    }
    const [first] = changes;
    try {
      if (first) await this.store.commit(changes);
    } catch (error) {
      // A commit whose reply was lost may still have succeeded, on this try or the previous one.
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
    if (this.hasStaged) this.state = fold(this.loaded.workflow, events);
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

  private get itemKey(): string | undefined {
    return itemKeyOf(this.state.origin, this.loaded.definition.projectOf(this.loaded.file));
  }

  /** Whether what is staged finishes a run that called an agent or a model, or asked a person. */
  private get needsDigest(): boolean {
    const { ledger, roundCount, decidedRuns } = this.state;
    if (!ledger.total && roundCount + decidedRuns.size === 0) return false;
    return this.staged.some((event) => event.type === 'run.ended' && isFinished(event.status));
  }

  private get storedSeq(): number {
    return this.state.position - this.staged.length;
  }

  private change(): RunChange {
    const { origin, createdAt, status } = this.state;
    const { key, name, id, definition, queue, queueKey = queue, labels, parent, root } = origin;
    const identity = {
      key,
      name,
      id,
      definition,
      project: this.loaded.definition.projectOf(this.loaded.file),
      queue,
      queueKey,
      labels,
      createdAt,
      parentKey: parent?.key,
      rootKey: root?.key ?? key,
    };
    const mask = (text: string): string => maskText(text, this.secrets);
    const news = this.isSilenced ? [] : this.staged;
    const summary = masked({ ...summarise(this.state, mask), artifactsDir: this.storedPlaces.artifactsDir }, mask);
    return {
      key,
      expectedSeq: this.storedSeq,
      expectedEpoch: this.epoch,
      events: this.staged.map((event) => eventText(withPlaces(event, this.storedPlaces as RunPlaces), this.secrets)),
      summary: JSON.stringify(summary) === this.storedSummary ? undefined : summary,
      create: this.isNew ? { identity, definitionText: this.loaded.definition.text, itemKey: this.itemKey } : undefined,
      outbox: noticesOf(this.state, news, mask).map(outboxEntry),
      spending: spendingEntries(this.state, news, identity.project, mask),
      dispatch: dispatchFor(this.state, news),
      ...this.extras,
      ...(status === 'succeeded' && { pinned: null }),
    };
  }

  private committed(change?: RunChange): void {
    this.isSilenced = false;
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

function masked(summary: RunSummary, mask: (text: string) => string): RunSummary {
  return {
    ...summary,
    params: mask(summary.params),
    error: summary.error && mask(summary.error),
    openTasks: summary.openTasks.map((task) => ({ ...task, prompt: mask(task.prompt) })),
  };
}
