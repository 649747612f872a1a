import type { ToolCall } from '../../run/trace/span.ts';
import type { Json } from '../../values/json.ts';

/** The calls go into the run's journal, in one event. */
const MAX_CALLS = 1000;
/** A model may call a tool that does not exist, by any text at all. */
const NAME = /^[\w.:/-]{1,128}$/;

/** Times a coding agent's tool calls, for a traced run. It keeps their names, and nothing of their input or result. */
export class ToolTimes {
  readonly calls: ToolCall[] = [];
  /** The places in `calls` of those that have not ended, by id. */
  private readonly open = new Map<Json | undefined, number>();

  /** A call that is announced twice counts once. */
  started(id: Json | undefined, name: Json | undefined, start = Date.now()): void {
    if (this.open.has(id) || this.calls.length >= MAX_CALLS) return;
    this.open.set(id, this.calls.length);
    this.calls.push({ name: typeof name === 'string' && NAME.test(name) ? name : 'unknown', start });
  }

  ended(id: Json | undefined, hasFailed: boolean, end = Date.now()): void {
    const index = this.open.get(id) ?? -1;
    const call = this.calls[index];
    if (call) this.calls[index] = { ...call, end, ...(hasFailed && { hasFailed }) };
    this.open.delete(id);
  }
}
