import { request as forward } from 'node:http';
import { afterAll, expect, onTestFinished } from 'vitest';
import { expectAccessible, expectInert, HOSTILE, test } from '../support/browser.ts';
import { Machines } from '../support/machines.ts';
import { CLIENT, listenOn, startProvider } from '../support/oidc-provider.ts';
import { Postgres } from '../support/postgres.ts';
import { button, shows } from '../support/review-page.ts';
import { startServer } from '../support/server.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

const PASSWORD = 'a long enough password';
const FLOW = `type: chain
workspace: {repo: <root>/repo}
steps:
  - {id: write, run: 'echo new > file.txt'}
  - {id: review, action: human.task, with: {prompt: Land it?}}
  - {id: land, action: git.land}`;

/** One address for two servers. The second gets only the provider's callback, so each login takes both. */
function startProxy(servers) {
  return listenOn('127.0.0.1', (request, response) => {
    const { url: path, method, headers } = request;
    const { port } = new URL(servers[path.includes('/oidc-callback') ? 1 : 0].url);
    const onward = forward({ host: '127.0.0.1', port, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
}

test('people sign in through a provider, at two servers behind one address', async ({ browser }) => {
  const machines = await Machines.create(postgres);
  onTestFinished(() => machines.close());
  const { desk } = machines;
  const servers = [];
  const url = `${await startProxy(servers)}/reprise`;
  const people = {
    lead: { email: 'Lead@example.com', email_verified: true, groups: ['Leads'] },
    namesake: { email: 'local@example.com', email_verified: true, groups: ['Readers'] },
    stranger: { email: 'stranger@example.net', email_verified: true },
    unverified: { email: 'lead@example.com', email_verified: false, groups: ['Leads'] },
  };
  const provider = await startProvider(`${url}/oidc-callback`, people, { denial: HOSTILE });
  const config = `base_path: /reprise
public_url: ${url}
auth:
  oidc:
    issuer: ${provider.issuer}
    client_id: ${CLIENT.client_id}
    button_label: Company login
    role_mapping: {group_mappings: {Leads: admin, Readers: viewer}}`;

  desk.repository({ 'file.txt': 'old\n' });
  await desk.succeeds(['users', 'add', 'local@example.com', '--role', 'admin'], { input: PASSWORD });
  await desk.start(FLOW);
  provider.isDown = true;
  for (const box of [desk, machines.add('second')]) {
    box.write('home/config.yaml', config);
    servers.push(await startServer(box, { env: { REPRISE_AUTH_OIDC_CLIENT_SECRET: CLIENT.client_secret } }));
  }

  const review = `${url}/dag-runs/flow/r/actions?from=chat#top`;
  const visited = [];
  const signIn = async (name) => {
    const page = await (await browser.newContext({ reducedMotion: 'reduce' })).newPage();
    page.on('request', (request) => request.isNavigationRequest() && visited.push(request.url()));
    await page.goto(review);
    await page.getByRole('link', { name: 'Company login' }).click();
    if (name) await page.getByRole('link', { name, exact: true }).click();
    return page;
  };
  const me = async (page) => (await (await page.request.get(`${url}/api/v1/auth/me`)).json()).user;

  // With the provider down, the servers have started, and a password still leads to the page.
  const local = await signIn();
  await shows(local, 'Single sign-on failed: it is unavailable');
  await expectAccessible(local);
  await local.getByLabel('Username').fill('local@example.com');
  await local.getByLabel('Password').fill(PASSWORD);
  await local.keyboard.press('Enter');
  await local.waitForURL(review);
  provider.isDown = false;

  for (const [name, reason] of [
    ['stranger', 'stranger@example.net has no role'],
    ['unverified', 'has not verified'],
    ['deny', HOSTILE],
  ]) {
    const page = await signIn(name);
    await shows(page, reason);
    await expectInert(page);
    expect(await me(page)).toBeUndefined();
    await page.close();
  }

  const lead = await signIn('lead');
  await shows(lead, 'lead@example.com · admin');
  expect(lead.url()).toBe(review);
  const callback = visited.findLast((each) => each.includes('/oidc-callback'));
  await lead.locator('[aria-keyshortcuts="Shift+A"]:not([aria-disabled])').click();
  await machines.reaches('succeeded');
  expect(desk.sh('git -C repo log -1 --format=%B main')).toContain('Reviewed-by: lead@example.com');
  const stored = await machines.dump();
  expect(stored).toContain(`oidc:${provider.issuer}#lead`);

  // A callback is of no use to another browser.
  await local.goto(callback);
  await shows(local, 'began in another browser');
  expect(await me(local)).toMatchObject({ username: 'local@example.com' });

  const namesake = await signIn('namesake');
  await shows(namesake, 'local@example.com (2) · viewer');
  expect((await namesake.request.get(`${url}/api/v1/users`)).status()).toBe(403);
  const noPassword = await desk.fails(['users', 'password', 'lead@example.com'], { input: PASSWORD });
  expect(noPassword.stderr).toContain('cannot have a password');
  const blank = await servers[0].stranger.send('POST', '/auth/login', { username: 'lead@example.com', password: '' });
  expect(blank.status).toBe(401);

  await lead.getByRole('link', { name: 'Users' }).click();
  await shows(lead, `as namesake at ${provider.issuer}`);
  await expectAccessible(lead);
  await button(lead, 'Remove local@example.com (2)').click();
  await button(lead.getByRole('dialog'), 'Remove').click();
  await lead.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await me(namesake)).toBeUndefined();

  // What the provider says at a login in one browser holds for the person's other browsers too.
  Object.assign(people.lead, { email: 'renamed@example.com', groups: ['Readers'] });
  await shows(await signIn('lead'), 'renamed@example.com · viewer');
  expect(await me(lead)).toMatchObject({ username: 'renamed@example.com', role: 'viewer' });
  people.lead.groups = [];
  await shows(await signIn('lead'), 'has no role');
  expect(await me(lead)).toBeUndefined();

  const logs = servers.map(({ output }) => output.stdout + output.stderr).join('');
  expect(logs).toContain('cannot use the provider');
  expect(logs + stored).not.toContain(CLIENT.client_secret);
  expect(logs).not.toContain(new URL(callback).searchParams.get('code'));
  expect(visited.filter((each) => /login_|token/.test(new URL(each).search))).toEqual([]);
});
