import { ApiError } from '../api/client.ts';
import {
  CHUNK_BYTES,
  endOf,
  type LogWindow,
  openAt,
  type ReadLog,
  startOf,
  withEarlier,
  withLater,
} from './log-window.ts';

export interface LogState {
  readonly window?: LogWindow;
  readonly error?: Error;
  /** The view is at the end, and stays there as the log grows. */
  readonly following: boolean;
  /** Roughly the byte at the top of the view. */
  readonly position: number;
}

interface Jump {
  readonly to: number | 'end';
  /** The offset is that of a search's match. */
  readonly isMatch?: boolean;
}

/** In pixels above a match. */
const MATCH_MARGIN = 80;
/** In pixels beyond the view: more is read within the first, and what lies past the second is dropped. */
const READ_AHEAD = 1200;
const KEEP = 3000;
/** Output that shows as next to nothing, as a progress bar does, would otherwise be read without end. */
const MAX_CHUNKS = 64;
const POLL_MS = 500;

/** Keeps an element filled with the part of a log around its scroll position, making one request at a time. */
export class LogScroller {
  private state: LogState = { following: true, position: 0 };
  private jump?: Jump = { to: 'end' };
  private busy = false;
  private closed = false;
  private pollDue = false;
  private readonly timer = setInterval(() => this.poll(), POLL_MS);

  /** `render` must have put one child in `element` for each chunk by the time that it returns. */
  constructor(
    private readonly element: HTMLElement,
    private readonly read: ReadLog,
    private readonly render: (state: LogState) => void,
  ) {
    void this.work();
  }

  close(): void {
    this.closed = true;
    clearInterval(this.timer);
  }

  /** Shows the first whole line from a byte offset on. */
  goTo(to: number | 'end'): void {
    this.jump = { to };
    void this.work();
  }

  /** Shows the first `<mark>` from a byte offset on, which may be inside a line. */
  reveal(offset: number): void {
    this.jump = { to: offset, isMatch: true };
    void this.work();
  }

  /** Reads on if the log is longer than it was last seen to be. */
  grewTo(size: number): void {
    if (size <= (this.state.window?.size ?? 0)) return;
    this.pollDue = true;
    void this.work();
  }

  scrolled(): void {
    const { window } = this.state;
    if (!window || this.jump) return;
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    const atBottom = scrollHeight - scrollTop - clientHeight < 4;
    const following = atBottom && (this.state.following || endOf(window) >= window.size);
    const position = startOf(window) + ((endOf(window) - startOf(window)) * scrollTop) / scrollHeight;
    this.update({ following, position });
    void this.work();
  }

  private poll(): void {
    const { window, error } = this.state;
    const mayChange = error instanceof ApiError ? error.status === 0 || error.status >= 500 : window?.live;
    if (document.hidden || !mayChange) return;
    this.pollDue = true;
    void this.work();
  }

  private async work(): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    try {
      while (!this.closed && (await this.step()));
    } catch (error) {
      this.update({ error: error as Error });
    }
    this.busy = false;
  }

  /** Makes the next request that is needed, and returns whether another may be. */
  private async step(): Promise<boolean> {
    const { jump, element, pollDue } = this;
    const { window, following } = this.state;
    this.pollDue = false;
    if (jump) return this.open(jump);
    if (!window) return false;
    const unread = window.size - endOf(window);
    const full = window.chunks.length >= MAX_CHUNKS;
    if (following && unread > 0 && (full || unread > 4 * CHUNK_BYTES)) {
      this.jump = { to: 'end' };
      return true;
    }
    const below = element.scrollHeight - element.scrollTop - element.clientHeight;
    if (unread > 0 ? below < READ_AHEAD && !full : pollDue) return this.show(await withLater(this.read, window));
    const wantsEarlier = startOf(window) > 0 && element.scrollTop < READ_AHEAD && !full;
    return wantsEarlier && this.show(await withEarlier(this.read, window));
  }

  private async open(jump: Jump): Promise<true> {
    const { to, isMatch } = jump;
    const opened = await openAt(this.read, to, !isMatch);
    const window = startOf(opened) > 0 && isMatch ? await withEarlier(this.read, opened) : opened;
    if (this.jump === jump) this.jump = undefined;
    this.update({ window, error: undefined, following: to === 'end', position: startOf(opened) });
    const box = this.boxes().at(-1);
    const matchTop = (box?.querySelector('mark') ?? box)?.offsetTop ?? 0;
    this.element.scrollTop = to === 'end' ? this.element.scrollHeight : isMatch ? matchTop - MATCH_MARGIN : 0;
    return true;
  }

  /** Shows a longer window, less what is far from the view, without moving what the reader sees. */
  private show(next: LogWindow): boolean {
    const shown = this.state.window?.chunks ?? [];
    const { scrollTop, clientHeight } = this.element;
    const places = this.boxes().map((box, index) => ({
      start: shown[index]?.start,
      box,
      top: box.offsetTop,
      far: box.offsetTop + box.offsetHeight < scrollTop - KEEP || box.offsetTop > scrollTop + clientHeight + KEEP,
    }));
    const far = new Set(places.filter((place) => place.far).map((place) => place.start));
    const anchor = places.find((place) => !place.far);
    // The reader may have moved away while the request was out: what it brought is then on the far side of a gap.
    const from = next.chunks.findIndex((chunk) => chunk.start === anchor?.start);
    const first = next.chunks.findLastIndex((chunk, index) => index < from && far.has(chunk.start)) + 1;
    const past = next.chunks.findIndex((chunk, index) => index > from && far.has(chunk.start));
    const chunks = next.chunks.slice(first, past < 0 ? undefined : past);
    this.update({ window: { ...next, chunks }, error: undefined });
    if (this.state.following) this.element.scrollTop = this.element.scrollHeight;
    else if (anchor && anchor.box.offsetTop !== anchor.top)
      this.element.scrollTop = scrollTop + anchor.box.offsetTop - anchor.top;
    return next.chunks !== shown || this.jump !== undefined;
  }

  private boxes(): HTMLElement[] {
    return [...this.element.children] as HTMLElement[];
  }

  private update(change: Partial<LogState>): void {
    this.state = { ...this.state, ...change };
    if (!this.closed) this.render(this.state);
  }
}
