// A stand-in for paid models: one loopback server that speaks every wire protocol, chosen by the request's path.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { anthropicProtocol } from './model-anthropic.ts';
import { geminiProtocol } from './model-gemini.ts';
import { openaiProtocol } from './model-openai.ts';
import { responsesProtocol } from './model-responses.ts';
import {
  type Answer,
  type FilledReply,
  type ModelCall,
  type ProtocolName,
  refuse,
  respondWith,
  type ScriptEntry,
  type ScriptedReply,
  streamOf,
} from './model-script.ts';

const protocols = {
  openai: openaiProtocol,
  anthropic: anthropicProtocol,
  gemini: geminiProtocol,
  responses: responsesProtocol,
};

export interface ModelServer {
  /** A `base_url` for any provider. */
  url: string;
  requests: ModelCall[];
  /** Why requests were refused as the real services would refuse them. These use up no entry of the script. */
  refusals: string[];
  close(): Promise<void>;
}

/**
 * Plays a list of replies in order and then answers 400, or asks one function for every reply. A long benchmark can
 * turn off `keepsRequests`, since each request holds the whole conversation.
 */
export async function startModelServer(
  script: ScriptEntry[] | ScriptEntry,
  { keepsRequests = true } = {},
): Promise<ModelServer> {
  const requests: ModelCall[] = [];
  const refusals: string[] = [];
  let played = 0;
  let calls = 0;

  const fill = (reply: ScriptedReply): FilledReply => ({
    ...reply,
    calls: (reply.calls ?? []).map((call) => ({ id: `id_${++calls}`, args: {}, ...call })),
    tokens: { prompt: 100, completion: 10, cached: 0, ...reply.tokens },
  });

  async function answer(request: ModelCall): Promise<Answer> {
    const refusal = protocols[request.protocol].refusal(request.body, request.path);
    if (refusal) {
      refusals.push(refusal);
      return refuse(400, refusal);
    }
    const entry = Array.isArray(script) ? (script[played++] ?? refuse(400, 'the script has ended')) : script;
    return typeof entry === 'function' ? entry(request) : entry;
  }

  function send(reply: Answer, { protocol, path, body }: ModelCall, response: ServerResponse): void {
    const wire = protocols[protocol];
    if ('raw' in reply) reply.raw(response);
    else if (body.stream || path.endsWith('alt=sse')) streamOf(wire.events(fill(reply), body)).raw(response);
    else respondWith(200, wire.whole(fill(reply))).raw(response);
  }

  const server = createServer(async (incoming, response) => {
    try {
      const path = incoming.url ?? '';
      const protocol = protocolOf(path);
      if (!protocol) return refuse(404, `nothing is served at ${path}`).raw(response);
      const closed = new Promise<void>((resolve) => response.on('close', resolve));
      const text = await readText(incoming);
      const request = { protocol, path, headers: incoming.headers, text, body: JSON.parse(text), closed };
      if (keepsRequests) requests.push(request);
      send(await answer(request), request, response);
    } catch (error) {
      refusals.push(String(error));
      refuse(400, String(error)).raw(response);
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    refusals,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

function protocolOf(path: string): ProtocolName | undefined {
  if (path.endsWith('/chat/completions')) return 'openai';
  if (path.endsWith('/responses')) return 'responses';
  if (/\/v1\/messages(\?beta=true)?$/.test(path)) return 'anthropic';
  return /\/models\/.+:(generateContent|streamGenerateContent\?alt=sse)$/.test(path) ? 'gemini' : undefined;
}
