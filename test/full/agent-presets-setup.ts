// The other real CLIs that npm has and that take a local model. Like Claude Code and Codex, each is a copy of our own.
import { execFileSync } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { refuse, say } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { node24Bin } from '../support/node-24.ts';
import { directoryOf, install, offline } from './agent-clis-setup.ts';

const PINNED = {
  '@earendil-works/pi-coding-agent': '1.11.0',
  '@github/copilot': '1.0.102',
  '@google/gemini-cli': '0.72.0',
  '@qwen-code/qwen-code': '0.24.4',
  cline: '3.0.76',
  droid: '0.215.0',
  'opencode-ai': '1.19.5',
};

export const presetsDir = directoryOf(PINNED);

export const installPresets = async () => install(PINNED, await node24Bin());

/** What a user would have set up for each CLI to reach the model at `url`. */
const logins = (url) => ({
  cline: { command: ['auth', '-p', 'openai-compatible', '-k', 'dummy', '-m', 'scripted', '-b', `${url}/v1`] },
  copilot: { variables: `COPILOT_OFFLINE=true COPILOT_PROVIDER_BASE_URL=${url}/v1 COPILOT_MODEL=scripted` },
  droid: {
    files: {
      '.factory/settings.json': {
        customModels: [
          {
            id: 'custom:scripted',
            model: 'scripted',
            baseUrl: `${url}/v1`,
            apiKey: 'dummy',
            provider: 'generic-chat-completion-api',
          },
        ],
      },
    },
  },
  gemini: {
    variables: `GOOGLE_GEMINI_BASE_URL=${url} GEMINI_API_KEY=dummy`,
    files: {
      '.gemini/settings.json': {
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'gemini-2.5-pro' },
        privacy: { usageStatisticsEnabled: false },
      },
    },
  },
  opencode: {
    files: {
      '.config/opencode/opencode.json': {
        model: 'local/scripted',
        permission: { bash: { 'make *': 'deny' } },
        provider: {
          local: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
            models: { scripted: {} },
          },
        },
      },
    },
  },
  pi: {
    variables: 'PI_OFFLINE=1',
    files: {
      '.pi/agent/models.json': {
        providers: {
          local: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'dummy', models: [{ id: 'scripted' }] },
        },
      },
    },
  },
  qwen: { variables: `OPENAI_API_KEY=dummy OPENAI_BASE_URL=${url}/v1 OPENAI_MODEL=scripted` },
});

/** Puts the CLI on the sandbox's PATH, and returns its requests. The model plays `replies`, and repeats the last. */
export async function realPreset(box, name, replies, { isLoggedIn = true } = {}) {
  const requests = [];
  const server = await startModelServer((request) => {
    // OpenCode has its conversation named, beside the work.
    if (request.text.includes('You are a title generator')) return say('A title');
    requests.push(request);
    return requests.length > 20
      ? refuse(400, 'the script has ended')
      : (replies[requests.length - 1] ?? replies.at(-1));
  });
  onTestFinished(() => server.close());

  const enter = await offline(box, new URL(server.url).port);
  const { variables = '', files = {}, command } = isLoggedIn ? logins(server.url)[name] : {};
  const cli = `${presetsDir}/node_modules/.bin/${name}`;
  const program = box.program(name, `exec env PATH='${await node24Bin()}':"$PATH" ${variables} ${enter} '${cli}' "$@"`);
  for (const [path, content] of Object.entries(files)) box.write(`user/${path}`, JSON.stringify(content));
  if (command) execFileSync(program, command, { cwd: box.root, env: box.env, stdio: 'ignore' });
  return requests;
}
