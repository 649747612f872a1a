import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { Client, serving, startServer } from '../support/server.ts';

const PASSWORD = 'correct horse café';
const FLOW = 'steps: [{id: a, run: "true"}]';

test('a new server is closed, and its link logs one browser in', async ({ box }) => {
  const server = await startServer(box);
  expect(server.output.stdout).toContain(`files in ${box.path('home/dags')}\n`);
  const { stranger, token } = server;
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await stranger.get('/health')).toMatchObject({ status: 'healthy' });
  expect((await stranger.send('POST', '/auth/setup', { username: 'x', password: PASSWORD })).status).toBe(403);
  expect((await server.as(token).send('GET', '/dags')).status).toBe(401);

  const tries = await Promise.all([1, 2, 3].map(() => stranger.send('POST', '/auth/link', { token })));
  expect(tries.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
  const { body, headers } = tries.find(({ status }) => status === 200);
  const cookie = headers.get('Set-Cookie');
  expect(cookie).toMatch(/; HttpOnly; SameSite=Strict/);
  const browser = new Client(server.url, { Cookie: cookie.split(';')[0] });
  expect(await browser.get('/auth/me')).toMatchObject({ user: { role: 'admin' }, can: { run: true, write: true } });
  for (const name of ['token', 'access_token']) {
    expect((await stranger.send('GET', `/dags?${name}=${body.token}`)).status).toBe(401);
  }
  for (const secret of [token, body.token]) expect(box.storedWith(secret.slice(-64))).toEqual([]);

  expect((await startServer(box)).token).toBeUndefined();
  await browser.post('/auth/logout');
  expect((await server.as(body.token).send('GET', '/dags')).status).toBe(401);
});

test('every route but the few open ones refuses a stranger, and every change refuses a viewer', async ({ box }) => {
  const { server, api } = await serving(box, FLOW);
  const viewer = await server.withKey('look', '--role', 'viewer');
  const document = await api.get('/openapi.json');
  expect(document.components.schemas.RunDetails).toBeDefined();
  const routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{\w+\}/g, 'flow')]),
  );
  expect(routes.length).toBeGreaterThan(60);
  // A forge signs its requests, and with no secret to check them by there is no such route.
  expect((await server.stranger.send('POST', '/forge/webhook')).status).toBe(404);
  for (const [method, path] of routes) {
    if (/^\/(health|auth\/(status|login|link|setup|logout)|webhooks\/flow|forge\/webhook)$/.test(path)) continue;
    expect((await server.stranger.send(method, path)).status, `${method} ${path}`).toBe(401);
    const onlyReads = method === 'GET' || path.endsWith('/reviews/carry');
    if (!onlyReads) expect((await viewer.send(method, path)).status, `${method} ${path}`).toBe(403);
  }
});

test('the token sets up the first admin, once', async ({ box }) => {
  const { stranger, token } = await startServer(box);
  const setUp = (password) => stranger.send('POST', '/auth/setup', { token, username: 'first', password });
  expect((await setUp('short')).status).toBe(400);
  expect((await setUp(PASSWORD)).body.user).toMatchObject({ username: 'first', role: 'admin' });
  expect((await setUp(PASSWORD)).status).toBe(403);
  expect((await stranger.send('POST', '/auth/link', { token })).status).toBe(401);
  expect(await stranger.get('/auth/status')).toEqual({ mode: 'builtin', hasUsers: true });
});

test('users log in with a password, until it or their role changes', async ({ box }) => {
  await box.succeeds(['users', 'add', 'reviewer'], { input: `${PASSWORD}\r\n` });
  expect((await box.fails(['users', 'add', 'reviewer'], { input: PASSWORD })).stderr).toContain('already exists');
  const server = await startServer(box);
  expect(server.token).toBeUndefined();
  const logIn = (password) => server.stranger.send('POST', '/auth/login', { username: 'reviewer', password });

  const first = server.as((await logIn(PASSWORD.normalize('NFD'))).body.token);
  expect(await first.get('/auth/me')).toMatchObject({ user: { role: 'operator' }, can: { run: true, write: false } });
  expect(box.storedWith('correct horse')).toEqual([]);
  await box.succeeds(['users', 'role', 'reviewer', '--role', 'viewer']);
  expect((await first.send('GET', '/dags')).status).toBe(401);
  await box.succeeds(['users', 'password', 'reviewer'], { input: 'another password' });
  expect((await logIn(PASSWORD)).status).toBe(401);
  const { token, user } = (await logIn('another password')).body;
  expect(user.role).toBe('viewer');
  await box.succeeds(['users', 'remove', 'reviewer']);
  expect((await server.as(token).send('GET', '/dags')).status).toBe(401);
  expect(JSON.parse((await box.succeeds(['users', 'list', '--json'])).stdout)).toEqual([]);
});

test('wrong passwords are limited, also when sent side by side', async ({ box }) => {
  const env = { DAGU_AUTH_BUILTIN_INITIAL_ADMIN_USERNAME: 'root', DAGU_AUTH_BUILTIN_INITIAL_ADMIN_PASSWORD: PASSWORD };
  const { stranger } = await startServer(box, { env });
  const logIn = (password) => stranger.send('POST', '/auth/login', { username: 'root', password });
  expect((await logIn(PASSWORD)).status).toBe(200);
  const answers = await Promise.all(Array.from({ length: 7 }, () => logIn('wrong')));
  expect(answers.map(({ status }) => status).sort()).toEqual([401, 401, 401, 401, 401, 429, 429]);
  const locked = await logIn(PASSWORD);
  expect(locked.body.code).toBe('rate_limited');
  expect(Number(locked.headers.get('Retry-After'))).toBeGreaterThan(0);
  expect((await logIn('x'.repeat(20_000))).status).toBe(413);
});

test('a key has a role, a surface and a lifetime, and can be revoked', async ({ box }) => {
  const { server } = await serving(box, FLOW);
  const operator = await server.withKey('ci');
  expect(operator.headers.Authorization).toMatch(/^Bearer dagu_/);
  await operator.run('succeeded');
  expect((await operator.send('PUT', '/dags/flow/spec', { spec: FLOW })).status).toBe(403);
  expect((await operator.send('POST', '/dag-runs', { spec: FLOW })).status).toBe(403);
  expect((await (await server.withKey('tool', '--surface', 'mcp')).send('GET', '/dags')).status).toBe(403);
  expect((await (await server.withKey('brief', '--expires', '1ms')).send('GET', '/dags')).status).toBe(401);
  const forged = `${operator.headers.Authorization.slice(7, -64)}${'0'.repeat(64)}`;
  expect((await server.as(forged).send('GET', '/dags')).status).toBe(401);
  expect((await box.succeeds(['keys', 'list'])).stdout).toMatch(/^ci +key +operator/m);

  const stream = await operator.listen('/events');
  await eventually('the stream to open', () => stream.events.length);
  await box.succeeds(['keys', 'revoke', 'ci']);
  expect((await operator.send('GET', '/dags')).body.code).toBe('auth.token_invalid');
  await stream.ended;
  await box.fails(['keys', 'revoke', 'ci']);
});

test('a link leads to the running server and to a page, and revoking it ends its login', async ({ box }) => {
  const server = await startServer(box);
  const { stdout } = await box.succeeds(['keys', 'link', 'guest', '--page', '/dag-runs/flow/r?tab=actions']);
  const [url, token] = stdout.trim().split('/login#');
  expect(url).toBe(server.url);
  expect((await server.stranger.send('POST', '/auth/setup', { token, username: 'x', password: PASSWORD })).status).toBe(
    403,
  );
  const login = await server.stranger.post('/auth/link', { token });
  expect(login).toMatchObject({ page: '/dag-runs/flow/r?tab=actions', user: { username: 'guest', role: 'operator' } });
  await box.succeeds(['keys', 'revoke', 'guest']);
  expect((await server.as(login.token).send('GET', '/dags')).status).toBe(401);
  await box.fails(['keys', 'link', '--page', '//example.com']);
});

test('no step can make a key, a link or a user', async ({ box }) => {
  const commands = ['keys create mine', 'keys link', 'users add me'];
  const steps = commands.map((words) => ({
    run: `echo long-password | env -u _REPRISE_STEP reprise ${words} 2>> <root>/refusals || true`,
  }));
  expect((await box.start(JSON.stringify({ steps }))).code).toBe(0);
  expect(box.lines('refusals').filter((line) => line.includes('a step cannot create'))).toHaveLength(3);
  for (const group of ['keys', 'users'])
    expect(JSON.parse((await box.succeeds([group, 'list', '--json'])).stdout)).toEqual([]);
});

test.runIf(process.platform === 'linux')(
  "an admin removes a user, but a step with the admin's key cannot",
  async ({ box }) => {
    await box.succeeds(['users', 'add', 'a/b'], { input: PASSWORD });
    const admin = await (await startServer(box)).withKey('boss', '--role', 'admin');
    const request = JSON.stringify([`${admin.url}/api/v1/users/a%2Fb`, { method: 'DELETE', headers: admin.headers }]);
    box.write('remove.mjs', `console.log(await (await fetch(...${request})).text());`);
    await box.start('steps: [{run: node <root>/remove.mjs > <root>/answer}]');
    expect(box.read('answer')).toContain('a step cannot');
    expect((await admin.get('/users')).users).toEqual([
      { username: 'a/b', role: 'operator', createdAt: expect.any(String) },
    ]);
    await admin.ok('DELETE', '/users/a%2Fb');
    expect((await admin.get('/users')).users).toEqual([]);
  },
);

test('no workflow can read the client secret of single sign-on', async ({ box }) => {
  const env = { REPRISE_AUTH_OIDC_CLIENT_SECRET: 'hush', DAGU_AUTH_OIDC_CLIENT_SECRET: 'hush', OTHER: 'seen' };
  const names = Object.keys(env).map((name) => `$${name}`);
  await box.start(`env: {ALL: "${names.join(' ')}"}\nsteps: [{run: env > <root>/env}]`, [], { env });
  expect(box.read('env')).toMatch(/^ALL=.* seen$/m);
  expect(box.read('env')).not.toContain('hush');
});

test('an operator cannot choose what a step runs through a param that the workflow does not declare', async ({
  box,
}) => {
  box.workflow('steps: [{id: say, run: bash -c true}]');
  box.workflow('params: [NODE_OPTIONS=--no-warnings]\nsteps: [{id: say, run: "true"}]', 'declared');
  const api = await (await startServer(box)).withKey('ci');
  const start = (name, params) => api.send('POST', `/dags/${name}/start-sync`, { params, timeout: 50 });
  const answer = await start('flow', JSON.stringify({ BASH_ENV: `$(touch ${box.path('ran')})` }));
  expect(box.exists('ran')).toBe(false);
  expect(answer).toMatchObject({ status: 400, body: { message: expect.stringContaining('"BASH_ENV"') } });
  expect((await api.send('POST', '/dags/flow/enqueue', { params: 'LD_PRELOAD=x.so' })).status).toBe(400);
  expect((await start('flow', 'colour=red')).status).toBe(200);
  expect((await start('declared', 'NODE_OPTIONS=--trace-warnings')).status).toBe(200);
});

test('basic mode takes its one account', async ({ box }) => {
  const env = { DAGU_AUTH_MODE: 'basic', DAGU_AUTH_BASIC_USERNAME: 'team' };
  expect((await box.fails(['server', '--port', '0'], { env })).stderr).toContain('auth.basic.password');
  const server = await startServer(box, { env: { ...env, DAGU_AUTH_BASIC_PASSWORD: PASSWORD } });
  const as = (account) => new Client(server.url, { Authorization: `Basic ${Buffer.from(account).toString('base64')}` });
  expect((await as(`team:${PASSWORD}`).get('/auth/me')).user.username).toBe('team');
  const refused = await as('team:wrong').send('GET', '/dags');
  expect([refused.status, refused.headers.get('WWW-Authenticate')]).toEqual([401, expect.stringMatching(/^Basic/)]);
});
