import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { responsesProtocol } from '../../test/support/model-responses.ts';
import { say } from '../../test/support/model-script.ts';
import { lookup, scripted, user } from './models.fixture.ts';

const TYPES = resolve('node_modules/openai/resources/responses/responses.js');

/** Compiles each value as a literal of a type from OpenAI's own SDK, and gives the lines that do not fit. */
function misfits(values: [type: string, value: unknown][]) {
  const dir = mkdtempSync(join(tmpdir(), 'responses-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const lines = values.map(([type, value]) => `(${JSON.stringify(value)}) satisfies api.${type};`);
  writeFileSync(join(dir, 'wire.ts'), [...lines, `import type * as api from ${JSON.stringify(TYPES)};`].join('\n'));
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'preserve', types: [] };
  writeFileSync(join(dir, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { stdout } = spawnSync(resolve('node_modules/.bin/tsc'), ['-p', dir, '--pretty', 'false'], {
    encoding: 'utf8',
  });
  return stdout.split('\n').filter((line) => line.includes('error TS'));
}

test("what is sent, and what the scripted server answers, fit the types of OpenAI's SDK", async () => {
  const reply = {
    reasoning: 'Hm',
    text: 'One moment.',
    calls: [{ id: 'a', name: 'lookup', args: { part: 'bolt' } }],
    tokens: { prompt: 9, completion: 2, cached: 1 },
  };
  const choice = { provider: 'openai', name: 'gpt-5.6', max_tokens: 900 };
  const { ask, requests } = await scripted([reply, say('Yes'), say('Bye')], choice);
  const first = { system: 'Be brief.', tools: [lookup], thinking: { enabled: true, effort: 'xhigh' } };
  const messages = [user('Hello'), (await ask(first)).message, { role: 'tool', callId: 'a', text: 'in stock' }];
  const { message } = await ask({ ...first, messages, toolChoice: 'required' });
  await ask({ messages: [...messages, message, user('Thanks')], onText() {} });

  const events = [reply, { ...reply, cut: true }].flatMap((each) => responsesProtocol.events(each));
  expect(
    misfits([
      // This one must be refused, which shows that the types were found.
      ['ResponseCreateParams', { ...requests[0].body, max_tokens: 900 }],
      ...requests.map(({ body }) => ['ResponseCreateParams', body]),
      ['Response', responsesProtocol.whole(reply)],
      ...events.map((event) => ['ResponseStreamEvent', event]),
    ]),
  ).toEqual([expect.stringMatching(/wire\.ts\(1,.*max_tokens/)]);
}, 120_000);
