import { expect } from 'vitest';
import { callTool } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { test as boxTest } from '../support/sandbox.ts';

export const start = ['start', '--run-id', 'r', 'flow'];
export const retry = ['retry', '--run-id', 'r', 'flow'];

export const probe = { id: 'probe', run: 'echo probed >> <root>/tally; echo fine' };

export const settle = (status = 'completed', task = 'healthy', reason = 'Seen.') =>
  callTool('set_task_status', { task, status, reason });

export const ask = (question) => callTool('ask_user', { question });

export const batch = (...names) => ({ calls: names.map((name) => ({ name })) });

/** Shell text that waits until the test has written a file. */
export const awaiting = (name) => `until [ -e <root>/${name} ]; do sleep 0.05; done`;

/** The tool results of a request in OpenAI's protocol. */
export const resultsOf = ({ body }) =>
  body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

export const systemOf = ({ body }) => body.messages[0].content;

export const statusesOf = (view) => Object.fromEntries(view.steps.map(({ name, status }) => [name, status]));

export const timelineOf = (view) =>
  view.agent.timeline.map(({ turn, kind, name, status }) => [turn, kind, name, status].filter(Boolean).join(' '));

export async function conversationsOf(box, ...flags) {
  const { stdout } = await box.succeeds(['transcript', '--json', '--run-id', 'r', ...flags, 'flow']);
  return JSON.parse(stdout).conversations;
}

export const test = boxTest.extend({
  /** Starts a scripted model. The test fails if that has to refuse a request as a real provider would. */
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  serve: async ({}, use) => {
    const servers = [];
    await use(async (script) => {
      const server = await startModelServer(script);
      servers.push(server);
      const results = () => resultsOf(server.requests.at(-1));
      return { ...server, results };
    });
    for (const server of servers) await server.close();
    expect(servers.flatMap(({ refusals }) => refusals)).toEqual([]);
  },

  /** Saves an agent DAG whose model plays the script. By default it has the step `probe` and the goal `healthy`. */
  agent: async ({ box, serve }, use) => {
    await use(async (script, { llm = {}, saveAs = 'flow', ...root } = {}) => {
      const model = await serve(script);
      const defaults = { type: 'agent', steps: [probe], tasks: [{ name: 'healthy', description: 'It answers.' }] };
      const chosen = llm.model ? {} : { provider: 'local', model: 'small' };
      box.workflow(JSON.stringify({ ...defaults, ...root, llm: { ...chosen, base_url: model.url, ...llm } }), saveAs);
      return model;
    });
  },
});
