import { createHmac } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { failureOf } from '../actions/attempt.fixture.ts';
import { mailServer } from '../actions/mail/smtp.fixture.ts';
import { isPrivateAddress } from './address-guard.ts';
import { sampleMessage } from './message.ts';
import { LOCAL, receiver } from './receiver.fixture.ts';
import { sendTo } from './send.ts';

const HOSTILE = '<!channel> <b>*bold*</b> [x](y) & "q" \\ {{run.id}}\nrun_tests';
const LINK = 'https://ci.example.test/dag-runs/fix/test/actions?step=review&round=1';

function waiting(prompt = HOSTILE) {
  const message = sampleMessage('https://ci.example.test', 'fix');
  return { ...message, deliveryId: 'd1', change: '2 files, +3 −1', task: { ...message.task, prompt } };
}

function send(type, settings, { message = waiting(), smtp = undefined, host = new Map() } = {}) {
  const sending = { setup: { smtp: { settings: smtp } }, host, signal: AbortSignal.timeout(30_000) };
  return sendTo({ type, settings }, message, sending);
}

async function posted(type, settingsFor, options = undefined) {
  const server = await receiver();
  await send(type, { ...LOCAL, ...settingsFor(server.url) }, options);
  return server.requests[0];
}

describe('a waiting message has the question, round, size and link, and its text stays text', () => {
  test('in Slack', async () => {
    const { body } = await posted('slack', (webhookUrl) => ({ webhookUrl }));
    expect(body.blocks.map((block) => block.text ?? block.elements[0])).toMatchObject([
      { type: 'mrkdwn', text: '*fix is waiting for your review*' },
      {
        type: 'plain_text',
        text: '&lt;!channel&gt; &lt;b&gt;*bold*&lt;/b&gt; [x](y) &amp; "q" \\ {{run.id}}\nrun_tests',
      },
      { type: 'plain_text', text: 'Round 1 of review · 2 files, +3 −1 · Run test' },
      { type: 'mrkdwn', text: `<${LINK.replace('&', '&amp;')}|Open the review>` },
    ]);
    expect(body.text).not.toMatch(/<!channel>|\*bold/);
    const own = await posted('slack', (webhookUrl) => ({ webhookUrl, messageTemplate: '<!here> *{{task.prompt}}*' }));
    expect(own.body.text).toBe(
      '<!here> *&lt;!channel&gt; &lt;b&gt;∗bold∗&lt;/b&gt; [x](y) &amp; "q" \\ {{run.id}}\nrun_tests*',
    );
  });

  test('in Teams', async () => {
    const { body } = await posted('teams', (webhookUrl) => ({ webhookUrl }));
    expect(body).toMatchObject({
      type: 'message',
      attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content: { type: 'AdaptiveCard' } }],
    });
    const literal = (text) => ({ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text }] });
    const link = { type: 'TextBlock', text: `[Open the review](${LINK})` };
    expect(body.attachments[0].content).toMatchObject({
      body: [
        literal('fix is waiting for your review'),
        literal(HOSTILE),
        literal('Round 1 of review · 2 files, +3 −1 · Run test'),
        link,
      ],
      actions: [{ type: 'Action.OpenUrl', url: LINK }],
    });

    const own = await posted('teams', (webhookUrl) => ({ webhookUrl, messageTemplate: '**Look** {{task.prompt}}' }));
    const [{ text }, ...rest] = own.body.attachments[0].content.body;
    const question = text.slice('**Look** '.length);
    expect(question).not.toMatch(/[<>*[\]\\_{]/);
    expect(question.replace('\n\n', '\n').replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))).toBe(HOSTILE);
    expect(rest).toMatchObject([link]);
  });

  test('in Telegram, where a long question leaves room for the link', async () => {
    const settings = (apiUrl) => ({ apiUrl, botToken: '12:ab', chatId: -100, topicId: 7 });
    const { path, body } = await posted('telegram', settings, { message: waiting(HOSTILE + '😀'.repeat(5000)) });
    expect(path).toBe('/bot12:ab/sendMessage');
    expect(body).toMatchObject({ chat_id: '-100', message_thread_id: 7 });
    expect(body).not.toHaveProperty('parse_mode');
    expect(body.text).toContain(HOSTILE);
    expect([body.text.endsWith(LINK), body.text.isWellFormed(), body.text.length <= 4096]).toEqual([true, true, true]);
  });

  test('in mail', async () => {
    const server = await mailServer();
    const smtp = { host: '127.0.0.1', port: server.port, from: 'bot@example.test' };
    const settings = {
      to: 'a@example.test',
      bcc: ['b@example.test'],
      subjectPrefix: '[ci]',
      subjectTemplate: '{{task.prompt}}',
    };
    await send('email', settings, { smtp, message: waiting('<b>ok</b>\r\nCc: spy@example.test') });
    const [{ from, to, headers, parts }] = server.mails;
    expect([from, ...to]).toEqual(['bot@example.test', 'a@example.test', 'b@example.test']);
    expect(headers).toMatchObject({
      Subject: '[ci] <b>ok</b> Cc: spy@example.test',
      'Message-ID': '<d1@reprise.invalid>',
    });
    expect(Object.keys(headers).filter((name) => /cc/i.test(name))).toEqual([]);
    expect(parts['text/html']).toContain('&#60;b&#62;ok&#60;/b&#62;');
    expect(parts['text/plain']).toContain(`2 files, +3 −1 · Run test\n${LINK}`);
  });

  test('in a signed webhook, and in its JSON template', async () => {
    const { raw, body, headers } = await posted('webhook', (url) => ({
      url,
      hmacSecret: 'key',
      headers: { 'X-Team': 'a' },
      messageTemplate: '{{dagName}} {{nothing}}',
    }));
    expect(headers).toMatchObject({
      'x-team': 'a',
      'idempotency-key': 'd1',
      'x-dagu-signature': `sha256=${createHmac('sha256', 'key').update(raw).digest('hex')}`,
    });
    expect(body).toMatchObject({
      version: 'v1',
      message: 'fix {{nothing}}',
      events: [
        { id: 'd1', eventType: 'dag.run.waiting', runPath: '/dag-runs/fix/test', task: { prompt: HOSTILE, url: LINK } },
      ],
    });
    const bodyTemplate = '{"q": "{{task.prompt}}", "round": {{task.round}}, "m": "{{message}}"}';
    const own = await posted('webhook', (url) => ({ url, bodyTemplate }));
    expect(own.body).toEqual({ q: HOSTILE, round: 1, m: expect.stringContaining(LINK) });
    const broken = posted('webhook', (url) => ({ url, bodyTemplate: '{"q": {{task.prompt}}}' }));
    expect(await failureOf(broken)).toMatch(/not give valid JSON/);
  });
});

describe('the opt-ins', () => {
  test('plain HTTP and loopback each need theirs, also behind a name and with a proxy set', async () => {
    const { url, port, requests } = await receiver();
    const refusal = (settings, host = undefined) => failureOf(send('webhook', settings, { host }));
    expect(await refusal({ url, allowPrivateNetwork: true })).toMatch(/allowInsecureHttp/);
    for (const host of ['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]']) {
      const settings = { url: `http://${host}:${port}`, allowInsecureHttp: true };
      expect(await refusal(settings), host).toMatch(/allowPrivateNetwork/);
      expect(await refusal(settings, new Map([['HTTP_PROXY', url]])), host).toMatch(/allowPrivateNetwork/);
    }
    expect(requests).toEqual([]);
  });

  test('a redirect is checked like the first URL, and takes no credential to another origin', async () => {
    const target = await receiver();
    const first = await receiver(() => [307, { location: `${target.url}/moved` }]);
    const settings = { ...LOCAL, url: first.url, headers: { Authorization: 'Bearer abcdefgh' } };
    await send('webhook', settings);
    expect(target.requests).toMatchObject([{ path: '/moved', raw: first.requests[0].raw }]);
    expect(target.requests[0].headers).not.toHaveProperty('authorization');
    first.answer = () => [307, { location: `ftp://127.0.0.1:${target.port}` }];
    expect(await failureOf(send('webhook', settings))).toMatch(/must be an absolute https URL/);
    first.answer = () => [302, { location: target.url }];
    expect(await failureOf(send('webhook', settings))).toMatch(/HTTP 302/);
    first.answer = () => [308, { location: '/' }];
    expect(await failureOf(send('webhook', settings))).toMatch(/HTTP 308/);
  });

  test('which addresses are private', () => {
    const inside =
      '0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 255.255.255.255 :: ::1 fd00::1 fe80::1%eth0 ::ffff:10.0.0.1 64:ff9b::a00:1';
    const outside = '192.0.2.1 172.32.0.1 203.0.113.9 2001:db8::1 ::ffff:203.0.113.9 64:ff9b::cb00:7109';
    expect(inside.split(' ').filter((address) => !isPrivateAddress(address))).toEqual([]);
    expect(outside.split(' ').filter(isPrivateAddress)).toEqual([]);
  });
});

test('an error holds no credential, even when the receiver quotes them', async () => {
  const { url, port } = await receiver(({ path, headers }) => [404, {}, `no ${path} for ${headers['x-key'].slice(4)}`]);
  const settings = { ...LOCAL, url: `${url}/hooks/T0KENT0KEN`, headers: { 'X-Key': 'Key s3cr3ts3cr3t' } };
  expect(await failureOf(send('webhook', settings))).toBe(
    `127.0.0.1:${port} answered HTTP 404: no /hooks/******* for *******`,
  );
});
