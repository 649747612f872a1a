// The real Claude Code and Codex: copies of our own, with a new HOME and a dummy key, that can reach one scripted model.
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { installOnce } from '../support/install-once.ts';
import { refuse } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';

const PINNED = { '@anthropic-ai/claude-code': '2.1.358', '@openai/codex': '0.177.3' };
const dir = directoryOf(PINNED);
export const clisDir = dir;

export function directoryOf(packages) {
  return join(import.meta.dirname, '../../.cache', `agent-clis-${Object.values(packages).join('-')}`);
}

/** Installs these versions once. `nodeBin` is for packages that the running Node is too old for. */
export function install(packages, nodeBin = dirname(process.execPath)) {
  const prefix = directoryOf(packages);
  return installOnce(prefix, () => npmInstall(prefix, packages, nodeBin));
}

async function npmInstall(prefix, packages, nodeBin) {
  mkdirSync(prefix, { recursive: true });
  // Their own install scripts put their binaries in place, and npm 12 runs none that it is not told to.
  const allowScripts = Object.fromEntries(Object.keys(packages).map((name) => [name, true]));
  writeFileSync(join(prefix, 'package.json'), JSON.stringify({ private: true, dependencies: packages, allowScripts }));
  const env = { ...process.env, PATH: `${nodeBin}:${process.env.PATH}` };
  const args = ['install', '--prefix', prefix, '--ignore-scripts=false', '--no-audit', '--no-fund'];
  await promisify(execFile)('npm', args, { env });
}

export const installClis = () => install(PINNED);

/** Puts both CLIs on the sandbox's PATH. The model plays `replies`, then `otherwise`. `reported` adds up its tokens. */
export async function realAgents(box, otherwise = () => refuse(400, 'the model is out of order')) {
  const replies = [];
  const reported = { inputTokens: 0, outputTokens: 0, cachedTokens: 0 };
  const server = await startModelServer((request) => {
    const reply = replies.shift() ?? otherwise(request);
    if ('raw' in reply) return reply;
    const size = server.requests.length;
    const tokens = { prompt: 1000 + size, cached: 400 + size, completion: 20 + size };
    reported.inputTokens += tokens.prompt;
    reported.cachedTokens += tokens.cached;
    reported.outputTokens += tokens.completion;
    return { ...reply, tokens };
  });
  onTestFinished(() => server.close());

  const enter = await offline(box, new URL(server.url).port);
  const variables = `ANTHROPIC_API_KEY=dummy ANTHROPIC_BASE_URL=${server.url} CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 SCRIPTED_KEY=dummy`;
  for (const name of ['claude', 'codex']) {
    box.program(name, `exec env ${variables} ${enter} '${dir}/node_modules/.bin/${name}' "$@"`);
  }
  box.write(
    'user/.codex/config.toml',
    `model = "scripted"
model_provider = "scripted"
analytics.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${server.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
  );
  return { replies, reported, requests: server.requests, variables, enter, bin: `${dir}/node_modules/.bin` };
}

/**
 * As `realAgents`, but with no script around the CLIs, so that Claude Code gets its input as a stream, as it does for
 * users. It is then Reprise that enters the model's network. A sandbox has to `read` the `clisDir`.
 */
export async function installedAgents(box, otherwise = undefined) {
  const agents = await realAgents(box, otherwise);
  const variables = Object.fromEntries(agents.variables.split(' ').map((pair) => pair.split('=')));
  box.sh('rm bin/claude bin/codex');
  box.write('home/base.yaml', JSON.stringify({ env: variables }));
  box.env.PATH = `${agents.bin}:${box.env.PATH}`;
  box.through = agents.enter.split(' ');
  return agents;
}

const RELAY = `
const net = require('node:net');
const [port, socket] = process.argv.slice(1);
net.createServer((near) => {
  const far = net.connect(socket);
  near.on('error', () => far.destroy()).pipe(far).on('error', () => near.destroy()).pipe(near);
}).listen(Number(port), '127.0.0.1', () => console.log('ready'));`;

/** Makes a network namespace in which the model's port is all that there is, and returns the command that enters it. */
export async function offline(box, port) {
  const env = { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' };
  const isRoot = process.getuid() === 0;
  const unshare = isRoot ? ['--net'] : ['--net', '--map-root-user'];
  if (spawnSync('unshare', [...unshare, 'ip', 'link', 'set', 'lo', 'up'], { env }).status !== 0) {
    throw new Error('These tests need `unshare --net` and `ip`, to keep the coding agents from their real services.');
  }
  const socket = box.path('model.sock');
  const bridge = createServer((near) => {
    const far = connect(Number(port), '127.0.0.1');
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  await once(bridge.listen(socket), 'listening');
  const inside = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath, '-e', RELAY, port, socket];
  const relay = spawn('unshare', [...unshare, ...inside], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => {
    relay.kill();
    bridge.close();
  });
  await once(relay.stdout, 'data');
  return `nsenter --target ${relay.pid} --net${isRoot ? '' : ' --user --preserve-credentials'}`;
}
