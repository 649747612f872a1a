import { onTestFinished } from 'vitest';
import type { ScriptEntry } from '../../test/support/model-script.ts';
import { startModelServer } from '../../test/support/model-server.ts';
import type { Message, Tool } from '../director/transcript.ts';
import type { ModelEntry } from '../workflow/llm/block.ts';
import { providers } from '../workflow/llm/providers.ts';
import { ModelChain } from './model-chain.ts';
import type { ModelContext, ModelRequest } from './request.ts';

export const KEY = 'sk-test-0123456789';

/** One provider for each SDK client. */
export const clients = ['openai', 'local', 'anthropic', 'gemini'];

export const user = (text: string): Message => ({ role: 'user', text });

export const lookup: Tool = {
  name: 'lookup',
  description: 'Looks a part up.',
  parameters: { type: 'object', properties: { part: { type: 'string' } } },
};

/** Time that passes only when something sleeps. `expire()` passes the deadlines that are still set. */
export function simulatedClock() {
  const waits: number[] = [];
  const deadlines = new Map<() => void, number>();
  let now = Date.UTC(2030, 0, 1);
  return {
    waits,
    deadlines,
    now: () => now,
    async sleep(ms: number) {
      waits.push(ms);
      now += ms;
    },
    after(ms: number, expire: () => void) {
      deadlines.set(expire, ms);
      return () => void deadlines.delete(expire);
    },
    expire() {
      for (const expire of [...deadlines.keys()]) expire();
    },
  };
}

export async function serve(script: ScriptEntry[] | ScriptEntry) {
  const server = await startModelServer(script);
  onTestFinished(server.close);
  return server;
}

/** A chain of models that one scripted server plays, on a simulated clock. */
export async function scripted(
  script: ScriptEntry[] | ScriptEntry,
  choices: Partial<ModelEntry> | Partial<ModelEntry>[] = {},
  context: Partial<ModelContext> = {},
) {
  const server = await serve(script);
  const clock = simulatedClock();
  const controller = new AbortController();
  const reports: string[] = [];
  const chain = new ModelChain(
    [choices].flat().map((choice) => ({
      provider: 'local',
      name: choice.provider === 'gemini' ? 'gemini-3-pro' : 'small',
      base_url: server.url,
      ...choice,
    })),
    {
      conversation: 'talk-1',
      variables: new Map(providers.flatMap(({ keyName }) => (keyName ? [[keyName, KEY]] : []))),
      mask: (text) => text,
      report: (line) => reports.push(line),
      clock,
      ...context,
    },
  );
  const ask = (request: Partial<ModelRequest> = {}, compact?: () => Promise<ModelRequest | undefined>) =>
    chain.complete({ messages: [user('Hello')], ...request }, { signal: controller.signal, compact });
  return { ...server, clock, reports, ask, stop: () => controller.abort(new Error('stopped')) };
}
