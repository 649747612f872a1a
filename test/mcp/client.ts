import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { command } from '../support/sandbox.ts';

export const FEEDBACK = '{type: object, required: [feedback], properties: {feedback: {type: string}}}';

export const REVIEW = `
steps:
  - {id: work, run: 'echo "work \${feedback:-fresh}"'}
  - id: review
    depends: work
    action: human.task
    with:
      prompt: Ready?
      form: {type: object, properties: {score: {type: integer}}}
      push_back: {rewind_to: work, form: ${FEEDBACK}}
`;

export const RUN = { name: 'flow', dagRunId: 'r' };
export const WAIT = { wait: true, waitTimeoutSeconds: 50 };

/** The official client, in the protocol's revision of 2025 or of 2026. */
async function connect(transport, year) {
  const versionNegotiation = { mode: year === 2026 ? { pin: '2026-07-28' } : 'legacy' };
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation });
  const [updates, faults] = [[], []];
  client.setNotificationHandler('notifications/resources/updated', ({ params }) => void updates.push(params.uri));
  await client.connect(transport);
  client.onerror = (error) => faults.push(error);
  onTestFinished(() => client.close());

  const call = (tool, input) => client.callTool({ name: `dagu_${tool}`, arguments: input });
  const ok = async (tool, input) => {
    const { isError, structuredContent } = await call(tool, input);
    expect(isError, JSON.stringify([input, structuredContent])).toBeFalsy();
    return structuredContent;
  };
  return {
    client,
    transport,
    updates,
    faults,
    call,
    read: async (input) => (await ok('read', input)).data,
    change: (input) => ok('change', input),
    execute: (input) => ok('execute', input),
    subscribe: (uri) =>
      year === 2026 ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }),
    /** Each row is an input, the code that it gets, and the field that is blamed. */
    async refuses(tool, rows) {
      for (const [input, code, field] of rows) {
        const { isError, structuredContent: got, content } = await call(tool, input);
        expect.soft([isError, got.code, got.field], JSON.stringify([input, got])).toEqual([true, code, field]);
        expect.soft([content[0].text, JSON.parse(content.at(-1).text)]).toEqual([got.message, got]);
      }
    },
  };
}

export function overStdio(box, year = 2025) {
  const started = { command: process.execPath, args: [command(), 'mcp'], env: box.env, cwd: box.root };
  return connect(new StdioClientTransport({ ...started, stderr: 'ignore' }), year);
}

/** `api` is a `Client` of the HTTP API, whose credential this one sends. */
export function overHttp({ url, headers }, year = 2025) {
  return connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }), year);
}
