import { expect, test } from 'vitest';
import { emptyScope } from '../../values/scope.ts';
import { failureOf, loadAction, temporaryDirectory } from '../attempt.fixture.ts';
import { maskHunter2, plant, printed } from '../running.fixture.ts';
import { mailSend } from './mail-send.ts';
import { oauthLogin } from './oauth.ts';
import { mailServer } from './smtp.fixture.ts';
import { transportOptions } from './smtp.ts';

const { signal } = new AbortController();

function send(port, inputs, { smtp = {}, variables = {}, ...rest } = {}) {
  return printed(
    'mail.send',
    { from: 'bot@example.test', to: 'dev@example.test', ...inputs },
    {
      workflow: { sections: { smtp: { host: '127.0.0.1', port, ...smtp } } },
      scope: { ...emptyScope, variables: new Map(Object.entries(variables)) },
      mask: maskHunter2,
      ...rest,
    },
  );
}

test('logs in over TLS with a password from a variable, attaches files and repeats the message', async () => {
  const server = await mailServer({ password: 'hunter2' });
  const cwd = plant(temporaryDirectory(), { 'report.txt': 'café' });
  const out = await send(
    server.port,
    {
      to: ['a@example.test', ' ', 'b@example.test'],
      subject: 'Done',
      message: 'one\n<b>two</b>',
      attachments: ['report.txt'],
    },
    { cwd, smtp: { username: 'bot', password: '$PASS' }, variables: { PASS: 'hunter2' } },
  );
  expect(server.mails).toMatchObject([
    {
      user: 'bot',
      secure: true,
      to: ['a@example.test', 'b@example.test'],
      headers: { Subject: 'Done' },
      parts: { 'text/html': 'one<br /><b>two</b>', 'report.txt': 'café' },
    },
  ]);
  expect(out).toMatch(/subject: Done\n\none\n<b>two<\/b>\nsending email succeed\.\n$/);
});

test('inserted text stays text, in the body and in the headers, and secrets are masked', async () => {
  const server = await mailServer();
  const variables = { NOTE: '<img src=x> hunter2 $OTHER', OTHER: 'no', PAGE: '<!DOCTYPE html>\n<p>Whole</p>' };
  await send(server.port, { subject: 'Hi\r\nBcc: spy@example.test', message: '<p>$NOTE</p>' }, { variables });
  await send(server.port, { message: '$PAGE' }, { variables });
  expect(server.mails[0].parts['text/html']).toBe('<p>&#60;img src=x&#62; ******* $OTHER</p>');
  expect(server.mails[0].headers.Subject).toBe('Hi Bcc: spy@example.test');
  expect(server.mails[0].to).toEqual(['dev@example.test']);
  expect(server.mails[1].parts['text/html']).toBe(variables.PAGE);
});

test('says why it failed, without the password', async () => {
  const server = await mailServer({ password: 'right' });
  const as = (password) => ({ smtp: { username: 'bot', password } });
  expect(await failureOf(send(server.port, { to: [] }))).toBe('no valid recipients specified');
  expect(await failureOf(send(server.port, { attachments: 'gone.txt' }))).toMatch(/^cannot attach gone.txt/);
  expect(await failureOf(send(server.port, {}, { smtp: { host: '' } }))).toMatch(/set smtp.host/);
  expect(await failureOf(send(server.port, {}, as('mistaken')))).toMatch(/Invalid login: 535 not \*+$/);
  expect(server.mails).toEqual([]);
  server.refuses = (address) => address.startsWith('gone');
  const to = ['dev@example.test', 'gone@example.test'];
  expect(await failureOf(send(server.port, { to }, as('right')))).toMatch(/refused gone@example.test/);
  expect(loadAction(mailSend, { mailbox: 'work' }).errors).toEqual([expect.stringContaining('unsupported')]);
});

test('a password leaves this machine only over TLS with a valid certificate', () => {
  const remote = transportOptions({ host: 'mail.example.test', username: 'bot', password: 'p' }, signal);
  expect(remote).toMatchObject({ port: 587, requireTLS: true, tls: { rejectUnauthorized: true } });
  expect(transportOptions({ host: 'mail.example.test', port: '465' }, signal)).toMatchObject({ secure: true });
  expect(transportOptions({ host: 'localhost', username: 'bot' }, signal).requireTLS).toBe(false);
});

test('OAuth fixes the server, whatever the block names', () => {
  const oauth = { provider: 'google_refresh', client_id: 'i', client_secret: 's', refresh_token: 'r' };
  expect(transportOptions({ host: 'other.example.test', port: 25, username: 'me', oauth }, signal)).toMatchObject({
    host: 'smtp.gmail.com',
    port: 587,
    requireTLS: true,
    auth: { type: 'OAuth2', user: 'me', clientId: 'i', clientSecret: 's', refreshToken: 'r' },
  });
  expect(oauthLogin('me', { provider: 'microsoft' }, signal).host).toBe('smtp.office365.com');
  const account = (json) =>
    oauthLogin('me', { provider: 'google_service_account', service_account_json: json }, signal);
  expect(account('{"client_email":"c","private_key":"k"}').auth).toMatchObject({ serviceClient: 'c', privateKey: 'k' });
  expect(() => account('{"private_key": oops')).toThrow(/^smtp.oauth.service_account_json must be/);
});
