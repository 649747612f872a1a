// What a scripted model answers with. Each protocol puts a reply into its own words.
import type { ServerResponse } from 'node:http';

export type ProtocolName = 'openai' | 'anthropic' | 'gemini' | 'responses';

/** A request body, in whichever protocol it came. */
export type Body = ReturnType<typeof JSON.parse>;

export interface ScriptedCall {
  name: string;
  /** Text is sent as it stands, where the protocol allows. */
  args?: object | string;
  /** By default a new one. `null` leaves it out. */
  id?: string | null;
  signature?: string;
}

export interface ScriptedReply {
  text?: string;
  reasoning?: string;
  calls?: ScriptedCall[];
  /** `cached` is part of `prompt`. */
  tokens?: { prompt?: number; completion?: number; cached?: number };
  /** It ran into the token cap. */
  cut?: boolean;
}

/** Any HTTP behaviour at all. */
export interface RawReply {
  raw(response: ServerResponse): void;
}

export interface ModelCall {
  protocol: ProtocolName;
  path: string;
  headers: Record<string, string | string[] | undefined>;
  /** The body's exact text. */
  text: string;
  body: Body;
  /** Resolves when the reply has ended or the client has hung up. */
  closed: Promise<void>;
}

export type Answer = ScriptedReply | RawReply;
export type ScriptEntry = Answer | ((request: ModelCall) => Answer | Promise<Answer>);

export interface FilledReply extends ScriptedReply {
  calls: (ScriptedCall & { args: object | string })[];
  tokens: { prompt: number; completion: number; cached: number };
}

export interface WireProtocol {
  /** Why the real service would refuse the request, if it would. */
  refusal(body: Body, path: string): string | undefined;
  whole(reply: FilledReply): object;
  events(reply: FilledReply, request?: Body): (object | string)[];
}

export const say = (text: string): ScriptedReply => ({ text });

export const callTool = (name: string, args: object | string = {}): ScriptedReply => ({ calls: [{ name, args }] });

export const respondWith = (status: number, body: object | string, headers: Record<string, string> = {}): RawReply => ({
  raw: (response) =>
    void response
      .writeHead(status, { 'content-type': 'application/json', ...headers })
      .end(typeof body === 'string' ? body : JSON.stringify(body)),
});

export const refuse = (status: number, message: string, headers: Record<string, string> = {}): RawReply =>
  respondWith(status, { error: { message, type: 'invalid_request_error' } }, headers);

export const eventText = (events: (object | string)[]) =>
  events
    .map((event) => {
      if (typeof event === 'string') return `data: ${event}\n\n`;
      return `${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;
    })
    .join('');

/** Sends these events, and then ends the stream or keeps it open. */
export const streamOf = (events: (object | string)[], { stayOpen = false } = {}): RawReply => ({
  raw(response) {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(eventText(events));
    if (!stayOpen) response.end();
  },
});

export const hang: RawReply = { raw() {} };

export const dropConnection: RawReply = { raw: (response) => void response.destroy() };

/** Sends `piece` for as long as the client reads. */
export const endless = (piece: string, status = 200): RawReply => ({
  raw(response) {
    const pour = () => {
      while (!response.destroyed && response.write(piece));
    };
    response.writeHead(status).on('drain', pour);
    pour();
  },
});

/** The pieces in which a stream sends a text. */
export const pieces = (text = '') => text.match(/\s*\S+\s*|\s+/g) ?? [];

export const isPlainObject = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

export const isToolName = (name: string) => /^[\w-]{1,64}$/.test(name);
