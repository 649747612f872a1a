import { closeSync, constants, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, objectIn, tryParseJson } from '../../values/json.ts';
import { diskFiles } from '../files.ts';
import type { Order } from '../protocol.ts';
import { codexTokens } from '../readers/codex.ts';
import { type ModelReply, textIn } from '../readers/reader.ts';

const DAY_MS = 86_400_000;
const CHUNK_BYTES = 2 ** 20;
/** Longer lines hold what was said, and never usage. */
const MAX_LINE = 2 ** 20;

/** Follows the file in which Codex keeps a conversation. Its events name no model, and give no usage until the end. */
export class CodexUsage {
  /** The model of the present turn. */
  model?: string;
  private path?: string;
  private offset = 0;
  private partial = '';
  private count = 0;

  /** `since` is when the launch began. A conversation that it resumes has earlier replies in the same file. */
  constructor(
    private readonly order: Pick<Order, 'env' | 'policy'>,
    private readonly conversation: string,
    private readonly since: number,
  ) {}

  /** The replies since the last call. The file is Codex's own, so one that cannot be read is no error. */
  read(): ModelReply[] {
    const replies: ModelReply[] = [];
    try {
      this.path ??= this.find();
      if (this.path) for (const line of this.newLines(this.path)) replies.push(...this.repliesIn(line));
    } catch {
      // The total at the end of the turn still counts.
    }
    return replies;
  }

  /** Files are kept by the local date on which they began, and the id, a UUID of version 7, starts with that time. */
  private find(): string | undefined {
    const { env, policy } = this.order;
    // In a sandbox, Codex works on the run's own copy of its directory.
    const copy = policy?.state.find(({ variable }) => variable === 'CODEX_HOME')?.copy;
    const sessions = join(copy ?? (env.CODEX_HOME || join(env.HOME ?? '', '.codex')), 'sessions');
    const began = Number.parseInt(this.conversation.replace('-', '').slice(0, 12), 16);
    for (const time of [began, began - DAY_MS, began + DAY_MS]) {
      const dir = join(sessions, ...new Date(time).toISOString().slice(0, 10).split('-'));
      const name = diskFiles.list(dir).find((each) => each.endsWith(`-${this.conversation}.jsonl`));
      if (name) return join(dir, name);
    }
    return undefined;
  }

  private *newLines(path: string): Generator<string> {
    // The agent can write in that directory, and a FIFO there must not block the keeper.
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
    try {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      for (let size = CHUNK_BYTES; size === CHUNK_BYTES; ) {
        size = readSync(fd, chunk, 0, CHUNK_BYTES, this.offset);
        this.offset += size;
        const lines = (this.partial + chunk.toString('utf8', 0, size)).split('\n');
        this.partial = (lines.pop() ?? '').slice(0, MAX_LINE);
        yield* lines;
      }
    } finally {
      closeSync(fd);
    }
  }

  private repliesIn(line: string): ModelReply[] {
    if (!line.includes('"token_usage_record"') && !line.includes('"turn_context"')) return [];
    const { type, timestamp, payload } = objectIn(tryParseJson(line));
    if (!(Date.parse(textIn(timestamp)) >= this.since)) return [];
    const { model, usage } = objectIn(payload);
    if (type === 'turn_context') this.model = textIn(model) || undefined;
    if (type !== 'token_usage_record' || !isObject(usage)) return [];
    this.count += 1;
    return [{ id: String(this.count), model: textIn(model) || this.model, tokens: codexTokens(usage) }];
  }
}
