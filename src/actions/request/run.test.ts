import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { request } from 'undici';
import { describe, expect, test, vi } from 'vitest';
import { failureOf, temporaryDirectory, testAttempt } from '../attempt.fixture.ts';
import { maskHunter2, plant, printed, reported, treeOf } from '../running.fixture.ts';
import { sleep } from '../sleep.ts';
import { httpRequest } from './action.ts';
import { proxyingDispatcher } from './dispatcher.ts';
import { nextHop } from './hop.ts';
import { serve } from './server.fixture.ts';
import { isLoopbackHost } from './url.ts';

vi.mock('../sleep.ts', { spy: true });

const get = (inputs, overrides = {}) => printed('http.request', { method: 'get', silent: true, ...inputs }, overrides);

describe('sending', () => {
  test('method, query, headers, body and the credentials of the URL', async () => {
    const { host, requests } = await serve((response) => response.end());
    const url = `http://me:p%40ss@${host}/a?x=%2F`;
    await get({ method: 'post', url, query: { q: 'a&b=c', n: 1 }, headers: { 'X-Name': 'é€' }, body: '{"a": 1}' });
    const authorization = `Basic ${btoa('me:p@ss')}`;
    expect(requests).toMatchObject([{ method: 'POST', url: '/a?x=%2F&q=a%26b%3Dc&n=1', headers: { authorization } }]);
    expect(Buffer.from(requests[0].headers['x-name'], 'latin1').toString()).toBe('é€');
    expect(String(requests[0].body)).toBe('{"a": 1}');
  });

  test('a form and files, again after a 307', async () => {
    const { url, requests } = await serve((response, { url }) =>
      response.writeHead(url === '/' ? 307 : 200, { location: '/next' }).end(),
    );
    const cwd = plant(temporaryDirectory(), { 'in/a.txt': 'file text' });
    const headers = { 'Content-Type': 'multipart/form-data' };
    await get({ method: 'PUT', url, headers, form: { note: 'hi' }, files: { upload: 'in/a.txt' } }, { cwd });
    expect(requests.map((one) => one.method)).toEqual(['PUT', 'PUT']);
    const form = await new Response(requests[1].body, { headers: requests[1].headers }).formData();
    const upload = form.get('upload') as File;
    expect([form.get('note'), upload.name, await upload.text()]).toEqual(['hi', 'a.txt', 'file text']);
  });

  test.each([
    [{ body: 'a', form: { b: 'c' } }, 'body cannot be combined with form or files'],
    [{ files: { a: 'missing' } }, 'no such file or directory'],
    [{ files: { a: '' } }, 'not a regular file'],
    [{ headers: { 'X-A': 'a\r\nX-B: b' } }, 'invalid X-A header'],
    [{ method: 'GET /x' }, 'invalid request method'],
    [{ url: 'me:pass@nothing' }, /^with.url must be an absolute HTTP URL$/],
  ])('%j sends nothing', async (inputs, fragment) => {
    const { url, requests } = await serve((response) => response.end());
    expect(await failureOf(get({ url, ...inputs }))).toMatch(fragment);
    expect(requests).toEqual([]);
  });

  test('an unknown certificate needs skip_tls_verify', async () => {
    const cwd = temporaryDirectory();
    const args = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key -out cert';
    execFileSync('openssl', args.split(' '), { cwd, stdio: 'ignore' });
    const server = createServer({ key: readFileSync(join(cwd, 'key')), cert: readFileSync(join(cwd, 'cert')) });
    const url = `https://${(await serve((response) => response.end('ok'), server)).host}`;
    expect(await failureOf(get({ url }))).toContain('certificate');
    expect(await get({ url, skip_tls_verify: true })).toBe('ok');
  });

  test("the host's proxy is used, but not for loopback", async () => {
    const proxy = await serve((response) => response.end('proxy'));
    const { url } = await serve((response) => response.end('direct'));
    const hostVariables = new Map([['http_proxy', proxy.host]]);
    const dispatcher = proxyingDispatcher(hostVariables, false);
    expect(await (await request(url, { dispatcher })).body.text()).toBe('proxy');
    await dispatcher.close();
    expect(await get({ url }, { hostVariables })).toBe('direct');
    expect(isLoopbackHost('127.0.0.1.example')).toBe(false);
  });
});

describe('printing', () => {
  const head = { 'x-tag': ['a', 'b'], 'content-length': 2, connection: 'close' };

  test('text is the status, the headers and then the body', async () => {
    const { url } = await serve((response) => response.writeHead(201, head).end('hi'));
    const text = '201 Created\nX-Tag: a\nX-Tag: b\nContent-Length: 2\nConnection: close\nhi';
    expect(await get({ url, silent: false })).toBe(text);
    expect(await get({ url })).toBe('hi');
  });

  test.each([
    ['{\r\n  "id": 12345678901234567891\n}\n', '{"id": 12345678901234567891}'],
    ['\uFEFF[1]', '[1]'],
    ['not "json"', '"not \\"json\\""'],
    ['', '""'],
  ])('JSON carries the body %j', async (body, expected) => {
    const { url } = await serve((response) => response.end(body));
    expect(await get({ url, format: 'json' })).toBe(`{"body":${expected}}\n`);
  });

  test('JSON has the status, the headers, and the output in place of the body', async () => {
    const { url } = await serve((response) => response.writeHead(200, head).end('hi'));
    const cwd = temporaryDirectory();
    const result = await reported('http.request', { method: 'GET', url, json: true, output: 'a/b' }, { cwd });
    const headers = { 'X-Tag': ['a', 'b'], 'Content-Length': ['2'], Connection: ['close'] };
    expect(result).toEqual({ status_code: 200, headers, output: join(cwd, 'a/b') });
    expect([treeOf(cwd), statSync(result.output).mode & 0o777]).toEqual([{ 'a/b': 'hi' }, 0o600]);
  });

  test('a failing status is printed in full, saved, and not retried', async () => {
    const { url, requests } = await serve((response) => response.writeHead(503, head).end('no'));
    const attempt = testAttempt();
    const run = (extra) => failureOf(httpRequest.run({ method: 'GET', url, silent: true, ...extra }, attempt));
    expect(await run({})).toBe('http status code not 2xx: 503');
    expect(attempt.out()).toMatch(/^503 Service Unavailable\n.*\nno$/s);
    await run({ output: 'saved' });
    expect([treeOf(attempt.cwd), requests.length]).toEqual([{ saved: 'no' }, 2]);
  });

  test('a gzipped body is unpacked', async () => {
    const { url } = await serve((response) => response.setHeader('content-encoding', 'gzip').end(gzipSync('hi')));
    expect([await get({ url }), await get({ url, method: 'HEAD' })]).toEqual(['hi', '']);
  });

  test('a body that is cut off fails, and leaves the output file alone', async () => {
    const { url } = await serve((response) => response.write('half', () => response.destroy()));
    const cwd = plant(temporaryDirectory(), { saved: 'old' });
    expect(await failureOf(get({ url, output: 'saved' }, { cwd }))).toContain(`http request to ${url} failed`);
    expect(treeOf(cwd)).toEqual({ saved: 'old' });
  });

  test('neither a failure nor a trace shows credentials', async () => {
    const { host } = await serve((response) => response.destroy());
    const attempt = testAttempt();
    const inputs = { method: 'GET', url: `http://me:hush@${host}/a?key=hush`, headers: { K: 'hush' }, debug: true };
    expect((await failureOf(httpRequest.run(inputs, attempt))) + attempt.err()).not.toContain('hush');
    expect(attempt.err()).toContain(`GET http://${host}/a`);
  });
});

describe('redirects', () => {
  test('credentials stay with their origin', async () => {
    const other = await serve((response) => response.end('there'));
    const first = await serve((response, { url }) =>
      response.writeHead(302, { location: url === '/' ? '/same' : other.url }).end(),
    );
    const headers = { 'X-Api-Key': 'k', Cookie: 'c', Accept: 'text/x' };
    expect(await get({ method: 'POST', url: `http://a:b@${first.host}`, headers, body: 'x' })).toBe('there');
    expect(first.requests[1]).toMatchObject({
      method: 'GET',
      headers: { 'x-api-key': 'k', authorization: 'Basic YTpi' },
    });
    expect(Object.keys(other.requests[0].headers).sort()).toEqual(['accept', 'connection', 'host', 'user-agent']);
  });

  test('a body that holds a secret does not go to another origin', async () => {
    const other = await serve((response) => response.end());
    const { url } = await serve((response) => response.writeHead(308, { location: other.url }).end());
    const post = (body) => get({ method: 'POST', url, body }, { mask: maskHunter2 });
    expect(await failureOf(post('hunter2'))).toContain('holds a secret');
    await post('plain');
    expect(other.requests.map((one) => String(one.body))).toEqual(['plain']);
  });

  test.each([
    ['http://a.test/', 'https://a.test/', 1],
    ['https://a.test/', 'http://a.test/', 0],
    ['https://a.test/', 'https://b.a.test/', 0],
    ['https://a.test/', 'file:///a', undefined],
  ])('from %s to %s keeps %s credentials', (from, location, count) => {
    const first = { method: 'GET', url: new URL(from), headers: [['Authorization', 'a']] };
    expect(nextHop(first, { status: 301, location }, () => false)?.headers.length).toBe(count);
  });

  test('a loop ends', async () => {
    const { url } = await serve((response) => response.writeHead(302, { location: '/' }).end());
    expect(await failureOf(get({ url }))).toContain('stopped after 10 redirects');
  });
});

describe('deadlines', () => {
  test.each([
    [{}, 0, [300_000]],
    [{}, 900, []],
    [{ timeout: 0 }, 0, []],
    [{ timeout: '7' }, 900, [7000]],
  ])('%j under a timeout_sec of %d sets %j', async (inputs, timeoutSec, deadlines) => {
    const { url } = await serve((response) => response.end());
    vi.mocked(sleep).mockClear();
    await get({ url, ...inputs }, { step: { timeoutSec } });
    expect(vi.mocked(sleep).mock.calls.map(([ms]) => ms)).toEqual(deadlines);
  });

  test.each([
    ['no answer', () => {}],
    ['an endless body', (response) => response.write('a')],
  ])('the timeout and a stop each end %s', async (_, answer) => {
    const { url, requests } = await serve(answer);
    const attempt = testAttempt();
    const failure = failureOf(httpRequest.run({ method: 'GET', url }, attempt));
    await expect.poll(() => requests.length, { timeout: 30_000 }).toBe(1);
    attempt.stop();
    expect(await failure).toBe('http.request was stopped');
    expect(await failureOf(get({ url, timeout: 0.2 }))).toContain('timeout after 0.2s');
  });
});
