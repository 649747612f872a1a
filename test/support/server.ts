import { request as plainRequest } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { expect } from 'vitest';
import { eventually } from './sandbox.ts';

/** Calls one server's API as one caller. */
export class Client {
  constructor(
    readonly url: string,
    readonly headers = {},
  ) {}

  /** `body` is sent as JSON, or as it is if it is text or bytes. The answer's `body` is parsed if it is JSON. */
  async send(method, path, body = undefined, headers = {}) {
    const isRaw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { ...this.headers, ...headers },
      body: isRaw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('Content-Type')?.startsWith('application/json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  /** The body of an answer that must be a success. */
  async ok(method, path, body = undefined) {
    const answer = await this.send(method, path, body);
    expect(answer.status, `${method} ${path}: ${JSON.stringify(answer.body)}`).toBeLessThan(300);
    return answer.body;
  }

  get(path) {
    return this.ok('GET', path);
  }

  post(path, body = {}) {
    return this.ok('POST', path, body);
  }

  /** A GET with a path and headers that `fetch` would tidy or refuse. */
  raw(path, headers = {}) {
    const { hostname, port } = new URL(this.url);
    return new Promise((resolve, reject) => {
      plainRequest({ hostname, port, path, headers: { ...this.headers, ...headers } }, async (response) =>
        resolve({ status: response.statusCode, body: await readText(response) }),
      )
        .on('error', reject)
        .end();
    });
  }

  /** A run's details, once they pass the test or have the status. */
  until(wanted, path = '/dag-runs/flow/r') {
    return eventually(`${path} to be ${wanted}`, async () => {
      const run = (await this.send('GET', path)).body.dagRunDetails;
      return run && (typeof wanted === 'string' ? run.statusLabel === wanted : wanted(run)) && run;
    });
  }

  /** Starts `flow` as run `r`, and waits for it to get this far. */
  async run(wanted, fields = {}) {
    await this.post('/dags/flow/start', { dagRunId: 'r', ...fields });
    return this.until(wanted);
  }

  /** Collects server-sent events in `events`. `ended` resolves when the stream does. */
  async listen(path, headers = {}) {
    const stop = new AbortController();
    const options = { headers: { ...this.headers, ...headers }, signal: stop.signal };
    const response = await fetch(`${this.url}/api/v1${path}`, options);
    const events = [];
    const collect = async () => {
      let rest = '';
      for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
        const frames = (rest + text).split('\n\n');
        rest = frames.pop();
        for (const frame of frames) {
          const fields = Object.fromEntries(frame.split('\n').map((line) => line.split(/: (.*)/s, 2)));
          if (fields.data) events.push({ ...fields, data: JSON.parse(fields.data) });
        }
      }
    };
    return { events, ended: collect().catch(() => {}), close: () => stop.abort() };
  }
}

/** Starts the server in a sandbox, on a free port. */
export async function startServer(box, { command = 'server', env = {}, args = [], cwd = box.root } = {}) {
  const process = box.spawn([command, '--port', '0', ...args], { env, cwd });
  const url = await eventually('the server to listen', () => {
    if (process.child.exitCode !== null) throw new Error(`the server exited: ${process.output.stderr}`);
    return /listening on (\S+)\n/.exec(process.output.stdout)?.[1];
  });
  return {
    ...process,
    url,
    /** That of the login link that it printed, if it did. */
    token: /\/login#(\S+)/.exec(process.output.stdout)?.[1],
    stranger: new Client(url),
    as: (token) => new Client(url, { Authorization: `Bearer ${token}` }),
    /** A caller with a new key. */
    async withKey(name, ...flags) {
      return this.as((await box.succeeds(['keys', 'create', name, ...flags])).stdout.trim());
    },
  };
}

/** Saves the workflow as `flow`, starts a server, and gives a client that has logged in with its link. */
export async function serving(box, yaml = undefined, options = {}) {
  if (yaml) box.workflow(yaml);
  const server = await startServer(box, options);
  const { token } = await server.stranger.post('/auth/link', { token: server.token });
  return { server, api: server.as(token) };
}
