import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

function unquote(raw) {
  const bytes = raw.replace(/=\r\n/g, '').replace(/=([0-9A-F]{2})/g, (_, hex) => String.fromCharCode(`0x${hex}`));
  return Buffer.from(bytes, 'latin1').toString();
}

/** The decoded parts of a mail, by file name or else by media type. */
function partsOf(raw) {
  const parts = raw.split(/^--.*\r\n/m).map((part) => {
    const [head, body = ''] = part.split(/\r\n\r\n(.*)/s);
    const name = /filename="?([^"\r]+)/.exec(head)?.[1] ?? /Content-Type: ([^;\r]+)/.exec(head)?.[1];
    if (/Encoding: base64/.test(head)) return [name, Buffer.from(body, 'base64').toString()];
    return [name, (/quoted-printable/.test(head) ? unquote(body) : body).replaceAll('\r\n', '\n').trimEnd()];
  });
  return Object.fromEntries(parts);
}

/** A real SMTP server on loopback, with STARTTLS. With a `password`, it demands that. Change `refuses` to have it turn recipients down. */
export async function mailServer({ password = undefined } = {}) {
  const box = { mails: [], port: 0, refuses: (_address) => false };
  const server = new SMTPServer({
    logger: false,
    disableReverseLookup: true,
    closeTimeout: 100,
    authOptional: password === undefined,
    onAuth: (auth, _session, done) =>
      auth.password === password ? done(null, { user: auth.username }) : done(new Error(`not ${auth.password}`)),
    onRcptTo: ({ address }, _session, done) => done(box.refuses(address) ? new Error('no such mailbox') : undefined),
    async onData(stream, { envelope, user, secure }, done) {
      const raw = await text(stream);
      const head = raw.split('\r\n\r\n')[0].replace(/\r\n[ \t]+/g, ' ');
      const headers = Object.fromEntries(head.split('\r\n').map((line) => line.split(/: (.*)/, 2)));
      const to = envelope.rcptTo.map(({ address }) => address);
      box.mails.push({ from: envelope.mailFrom.address, to, user, secure, headers, parts: partsOf(raw) });
      done();
    },
  });
  server.on('error', () => {});
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  return Object.assign(box, { port: server.server.address().port });
}
