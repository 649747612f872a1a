import { expect } from 'vitest';
import { mailServer } from '../../src/actions/mail/smtp.fixture.ts';
import { startScheduler } from '../scheduler/scheduler.ts';
import { eventually, test } from '../support/sandbox.ts';
import { drained, undelivered } from './channels.ts';

const PASSWORD = 'hunter2-password';

const blocks = (port) => `
smtp: {host: 127.0.0.1, port: "${port}", username: bot@example.test, password: "\${SMTP_PASS}"}
mail_on: {failure: true, success: true, wait: true}
error_mail: {from: bot@example.test, to: [oncall@example.test], prefix: "[error]", attach_logs: true}
info_mail: {to: team@example.test, prefix: "[info]"}
wait_mail: {to: reviewer@example.test}
`;
const AS_SECRET = 'secrets: [{name: SMTP_PASS, provider: env, key: PASS}]';

const subjects = ({ mails }) => mails.map(({ to, headers }) => `${to} ${headers.Subject}`);

test('a failed step and its run each send error_mail, with masked logs', async ({ box }) => {
  const server = await mailServer({ password: PASSWORD });
  box.env.PASS = PASSWORD;
  await box.start(`${blocks(server.port)}${AS_SECRET}
steps:
  - {id: tell, action: mail.send, with: {to: dev@example.test, subject: Starting, message: "run \${DAG_RUN_ID}"}}
  - {id: build, depends: tell, mail_on_error: true, run: 'echo "<b>$SMTP_PASS" >&2; exit 2'}`);
  expect(subjects(server)).toEqual([
    'dev@example.test Starting',
    'oncall@example.test [error] flow (failed)',
    'oncall@example.test [error] flow (failed)',
  ]);
  expect(server.mails[0].parts['text/html']).toBe('run r');
  const { parts } = server.mails[2];
  expect(Object.entries(parts).find(([name]) => /^build.*\.err$/.test(name))[1]).toBe('<b>*******\n');
  expect(parts['text/html']).toMatch(/>tell<\/td>.*>succeeded<.*>build<\/td>.*>failed</s);
  expect(JSON.stringify(server.mails)).not.toContain(PASSWORD);
  expect(box.storedWith(PASSWORD)).toEqual([]);
});

test("a run's own process sends its mail, with the variables that it started with", async ({ box }) => {
  const server = await mailServer({ password: PASSWORD });
  await startScheduler(box);
  const flow = `${blocks(server.port)}env: {SMTP_PASS: "\${PASS}"}
steps: [{id: review, action: human.task, with: {prompt: Is it good?}}]`;
  await box.start(flow, [], { env: { PASS: PASSWORD } });
  expect(subjects(server)).toEqual(['reviewer@example.test flow (waiting)']);
  expect(server.mails[0].parts['text/plain']).toMatch(
    /Is it good\?.*\/dag-runs\/flow\/r\/actions\?step=review&round=1/s,
  );
  await box.succeeds(box.decision('complete', 'review'));
  await eventually('the second mail', () => server.mails[1]);
  expect(subjects(server)[1]).toBe('team@example.test [info] flow (succeeded)');
});

test('mail that cannot be sent changes no status, and a later scheduler reads the secret and sends it', async ({
  box,
}) => {
  const server = await mailServer({ password: PASSWORD });
  server.refuses = () => true;
  box.env.PASS = PASSWORD;
  const { code, stderr } = await box.start(`${blocks(server.port)}${AS_SECRET}\nsteps: [{run: "true"}]`);
  expect([code, await undelivered(box)]).toEqual([0, 1]);
  expect(stderr).toMatch(/info_mail was not sent: .*no such mailbox/);
  server.refuses = () => false;
  await startScheduler(box);
  await drained(box);
  expect(subjects(server)).toEqual(['team@example.test [info] flow (succeeded)']);
});

test('a mail block with nobody to send to is reported and not kept', async ({ box }) => {
  const { code, stderr } = await box.start('mail_on: {success: true}\nsteps: [{run: "true"}]');
  expect([code, await undelivered(box)]).toEqual([0, 0]);
  expect(stderr).toContain('info_mail was not sent: no valid recipients specified');
});
