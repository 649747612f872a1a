import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, vi } from 'vitest';
import { command, test } from '../support/sandbox.ts';
import { serving, startServer } from '../support/server.ts';

const FLOW = 'steps: [{id: a, run: "true"}]';

test.for(['builtin', 'basic', 'none'])('a foreign Origin or Host is refused in mode %s', async (mode, { box }) => {
  box.write(
    'home/config.yaml',
    `auth: {mode: ${mode}, basic: {username: u, password: p}}
allowed_hosts: [runs.test]
cors_allowed_origins: ['https://tools.test', '*']`,
  );
  const { stranger, url, output } = await startServer(box);
  const statusWith = async (headers) => (await stranger.raw('/api/v1/health', headers)).status;
  for (const Origin of ['https://elsewhere.test', 'null', 'http://127.0.0.1:1', 'https://tools.test.elsewhere.test']) {
    const answer = await stranger.send('POST', '/dags/flow/start', {}, { Origin });
    expect(answer, Origin).toMatchObject({ status: 403, body: { message: 'cross-origin request denied' } });
  }
  expect(await statusWith({ 'Sec-Fetch-Site': 'same-site' })).toBe(403);
  expect(await statusWith({ Host: 'elsewhere.test', Origin: 'http://elsewhere.test' })).toBe(403);
  expect(await statusWith({ Host: 'localhost.elsewhere.test' })).toBe(403);
  for (const headers of [{ Origin: url }, { Host: 'localhost:9' }, { Host: '[::1]:9' }, { Host: 'runs.test' }]) {
    expect(await statusWith(headers), JSON.stringify(headers)).toBe(200);
  }
  const preflight = await stranger.send('OPTIONS', '/dags', undefined, { Origin: 'https://tools.test' });
  expect([preflight.status, preflight.headers.get('Access-Control-Allow-Origin')]).toEqual([204, 'https://tools.test']);
  expect(output.stderr).toContain('"*" is ignored');
});

test('mode none is refused off loopback, before anything listens', async ({ box }) => {
  const { stdout, stderr } = await box.fails(['server', '--host', '0.0.0.0', '--port', '0'], {
    env: { DAGU_AUTH_MODE: 'none' },
  });
  expect([stdout, stderr]).toEqual(['', expect.stringContaining('"none" is refused on 0.0.0.0')]);
});

test('a port that is in use is named', async ({ box }) => {
  const { url } = await startServer(box);
  expect((await box.fails(['server', '--port', new URL(url).port])).stderr).toContain('the port is in use');
});

test('permissions bind an admin too, and metrics can be public', async ({ box }) => {
  box.write('home/config.yaml', 'permissions: {run_dags: false, write_dags: false}\nmetrics: public');
  const { server, api } = await serving(box, FLOW);
  expect((await api.send('POST', '/dags/flow/start', {})).status).toBe(403);
  expect((await api.send('DELETE', '/dags/flow')).status).toBe(403);
  expect((await api.get('/auth/me')).can).toEqual({ run: false, write: false });
  expect(await server.stranger.get('/metrics')).toContain('dagu_dags_total 1\n');
});

test('a body of unstated length is read up to the limit', async ({ box }) => {
  const { url, token } = await startServer(box);
  const post = (text) =>
    fetch(`${url}/api/v1/auth/link`, { method: 'POST', body: new Blob([text]).stream(), duplex: 'half' });
  expect((await post('x'.repeat(100_000))).status).toBe(413);
  expect((await post(JSON.stringify({ token }))).status).toBe(200);
});

test('pages are served below the base path, under a policy with no inline script', async ({ box }) => {
  const install = `${dirname(command())}-pages`;
  cpSync(dirname(command()), install, { recursive: true });
  mkdirSync(join(install, 'web/assets'), { recursive: true });
  writeFileSync(join(install, 'web/index.html'), '<html><head><title>Cockpit</title></head></html>');
  writeFileSync(join(install, 'web/assets/app-1.js'), 'export {}');
  vi.stubEnv('REPRISE_UNDER_TEST', join(install, 'reprise.cjs'));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(install, { recursive: true });
  });

  const { server, api } = await serving(box, FLOW, { env: { REPRISE_BASE_PATH: 'tools/runs/' } });
  expect(server.url).toMatch(/\/tools\/runs$/);
  expect((await api.get('/dags')).dags).toHaveLength(1);
  for (const path of ['', '/', '/dag-runs/a.b/r', '/index.html']) {
    const page = await fetch(server.url + path);
    expect(await page.text(), path).toContain('<head><base href="/tools/runs/">');
    expect(page.headers.get('Content-Security-Policy')).toMatch(/default-src 'none'; script-src 'self';/);
  }
  expect((await fetch(`${server.url}/assets/app-1.js`)).headers.get('Content-Type')).toContain('javascript');
  for (const path of ['/assets/gone.js', '/assets/..%2f..%2fmain.cjs', '/api/v1/nothing']) {
    expect((await api.raw(`/tools/runs${path}`)).status, path).toBe(404);
  }
  expect((await api.raw('/api/v1/dags')).status).toBe(404);
});

test('TLS uses the files that the config names', async ({ box }) => {
  box.write('home/config.yaml', 'tls: {cert_file: cert.pem, key_file: key.pem}');
  const words = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost -addext';
  execFileSync('openssl', [...words.split(' '), 'subjectAltName=IP:127.0.0.1'], { cwd: box.home, stdio: 'ignore' });
  const { url } = await startServer(box);
  const status = await new Promise((resolve, reject) => {
    get(`${url}/api/v1/health`, { ca: box.read('home/cert.pem') }, (answer) => resolve(answer.resume().statusCode)).on(
      'error',
      reject,
    );
  });
  expect(status).toBe(200);
});

test('a request that is meant for a remote node changes nothing here', async ({ box }) => {
  const { api } = await serving(box, 'steps: [{id: say, run: "true"}]');
  expect((await api.send('DELETE', '/dags/flow?remoteNode=staging')).status).toBe(400);
  expect((await api.send('DELETE', '/dags/flow?remoteNode=local')).status).toBe(204);
});
