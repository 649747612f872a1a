import type { Sample } from '../../run/evidence.ts';
import type { Reported, Tokens } from '../../run/spend.ts';
import type { ToolCall } from '../../run/trace/span.ts';
import type { Unavailability } from '../../run/unavailable-agent.ts';
import { type Json, type JsonObject, objectIn } from '../../values/json.ts';
import type { ToolTimes } from './tool-times.ts';

/** What a coding agent's event stream said of its work. */
export interface AgentReport {
  /** Set once the CLI has begun or continued a conversation. */
  readonly conversation?: string;
  /** What this process used, where the CLI tells that apart. */
  readonly used?: Reported;
  /** What the conversation has used so far, in earlier processes too. */
  readonly runningTotal?: Reported;
  /** The model that it used most. */
  readonly model?: string;
  /** It stopped at the cost that a flag allowed it. */
  readonly isAtCap?: boolean;
  readonly denials: readonly string[];
  /** The shell commands that it ran. */
  readonly commands?: Sample<string>;
  readonly tools?: readonly ToolCall[];
  /** Why the CLI says that it failed, whatever its exit status. */
  readonly failure?: string;
  /** It failed because it could not use its model at all. */
  readonly unavailable?: Unavailability;
  /** It failed because the conversation no longer fits the model's context. */
  readonly isTooLong?: boolean;
}

/** Receives what a reader finds, as it happens. Pass whole texts, because a secret cut in two escapes masking. */
export interface Listener {
  activity(kind: 'says' | 'tool' | 'error' | 'note', text: string): void;
  denied(text: string): void;
  /** A shell command, for a CLI whose `tool` activity does not name a shell tool. */
  ran?(command: string): void;
  readonly usage?: UsageListener;
  readonly tools?: ToolTimes;
}

/** What one request to a model has used so far. A later count with the same id replaces it. */
export interface ModelReply {
  readonly id: string;
  readonly model?: string;
  readonly tokens: Tokens;
  /** From the CLI's own price list. */
  readonly usd?: number;
}

/** Follows an agent's usage while it works, so that a budget can stop it. */
export interface UsageListener {
  opened(conversation: string): void;
  replied(reply: ModelReply): void;
  calledTool(): void;
}

export interface ReaderOptions {
  /** The step passed a schema by the CLI's own flag, so a plain-text reply is a failure. */
  readonly needsStructuredOutput?: boolean;
  /** The reply is read as JSON, so what the agent said before its last tool call is no part of it. */
  readonly isReadAsJson?: boolean;
  /** The id that the CLI was given for its conversation. */
  readonly conversation?: string;
  /**
   * A file that the CLI writes as it ends. It renames a draft, so the keeper makes the file a directory of its own. The
   * reader gets its JSON last, in an event of type `usage-file`.
   */
  readonly usageFile?: string;
}

/** `reply` is the agent's last message, as the step's stdout. */
export type ReaderResult = Omit<AgentReport, 'denials'> & { readonly reply?: string };

/** Parses the events of one process, in constant memory. */
export interface EventReader {
  /** Whether this line of JSON is certainly one of the CLI's events, and not some other output. */
  recognises(event: JsonObject): boolean;
  read(event: JsonObject): void;
  /** For a CLI that has no events: takes its plain output, piece by piece. */
  readText?(bytes: Uint8Array): void;
  /** Whether the CLI has given its result and started no further turn, so that it only has to exit. */
  isFinished(): boolean;
  conclude(): ReaderResult;
}

export const UNFINISHED = 'its event stream ended without a result';

const SUBJECTS = ['command', 'file_path', 'filePath', 'path', 'pattern', 'url', 'query', 'description'];

/** In the form of Claude Code's permission rules: `Bash(make test)`. */
export function describeCall(name: Json | undefined, input: Json | undefined): string {
  return `${textIn(name)}(${subjectOf(input) ?? JSON.stringify(input ?? {})})`;
}

/** What a tool call is about, if its input has one of the usual fields. */
export function subjectOf(input: Json | undefined): string | undefined {
  return SUBJECTS.map((key) => textIn(objectIn(input)[key])).find(Boolean);
}

export function withLineEnd(text: string | undefined): string | undefined {
  return text === undefined || text.endsWith('\n') ? text : `${text}\n`;
}

/** Whether the HTTP status of a failed model call means that the agent is unavailable. */
export function unavailabilityOf(status: Json | undefined): Unavailability | undefined {
  if (status === 401) return { reason: 'not-logged-in' };
  return status === 402 || status === 429 ? { reason: 'usage-limit' } : undefined;
}

// Another version of a CLI may change any field, so these helpers give an empty value for the wrong type.

export function listIn(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

export function textIn(value: Json | undefined): string {
  return typeof value === 'string' ? value : '';
}

export function countIn(value: Json | undefined): number {
  return typeof value === 'number' && Number.isFinite(value) && value > 0 ? value : 0;
}

/** The text blocks of a message's content, joined. */
export function textOfBlocks(content: Json | undefined): string {
  return listIn(content)
    .map(objectIn)
    .map((block) => (block.type === 'text' ? textIn(block.text) : ''))
    .join('');
}

const MAX_OPEN = 64;

/** Tool calls that await their results, for a CLI whose results name a call by its id alone. */
export class OpenCalls {
  private readonly descriptions = new Map<string, string>();

  constructor(private readonly listener: Listener) {}

  open(id: Json | undefined, name: Json | undefined, input: Json | undefined): void {
    const description = describeCall(name, input);
    this.listener.activity('tool', description);
    this.listener.tools?.started(id, name);
    this.descriptions.set(textIn(id), description);
    const [oldest = ''] = this.descriptions.keys();
    if (this.descriptions.size > MAX_OPEN) this.descriptions.delete(oldest);
  }

  close(id: Json | undefined, { error, isDenied }: { error: string; isDenied: boolean }): void {
    if (isDenied) this.listener.denied(this.descriptions.get(textIn(id)) ?? error);
    else this.listener.activity('error', error);
    this.listener.tools?.ended(id, isDenied || error !== '');
    this.descriptions.delete(textIn(id));
  }
}
