import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { account, freePort } from './postgres.ts';
import { test as boxTest, eventually } from './sandbox.ts';

export const PASSWORD = `ssh p4ss 'w0rd' $x`;
export const PASSPHRASE = 'an ssh passphrase';

/**
 * Debian's OpenSSH server on loopback, with keys of its own. It runs without privileges, and nss_wrapper gives it two
 * made-up accounts that share a home: `deploy`, and `files`, which may only use SFTP.
 */
class Sshd {
  dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reprise-sshd-')));
  home = join(this.dir, 'home');
  log = '';

  async start(box) {
    const { uid = process.getuid(), gid = process.getgid() } = account();
    const keygen = (path, passphrase = '') => {
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-f', path]);
      return fs.readFileSync(`${path}.pub`, 'utf8');
    };
    const write = (name, text) => fs.writeFileSync(join(this.dir, name), text);
    fs.mkdirSync(this.home);
    fs.mkdirSync(box.path('user/.ssh'));
    this.hostKey = keygen(join(this.dir, 'host'));
    write('authorized', keygen(box.path('user/.ssh/id_ed25519')) + keygen(box.path('locked %d "key"'), PASSPHRASE));
    const hash = execFileSync('openssl', ['passwd', '-6', '-stdin'], { input: PASSWORD, encoding: 'utf8' }).trim();
    write(
      'passwd',
      ['deploy', 'files'].map((name) => `${name}:${hash}:${uid}:${gid}::${this.home}:/bin/sh\n`).join(''),
    );
    write('group', `deploy:x:${gid}:\n`);
    this.port = await freePort();
    write(
      'config',
      `ListenAddress 127.0.0.1:${this.port}\nHostKey ${this.dir}/host\nAuthorizedKeysFile ${this.dir}/authorized\n` +
        `PidFile none\nStrictModes no\nUsePAM no\nPermitOpen 127.0.0.1:${this.port}\nSubsystem sftp internal-sftp\n` +
        'Match User files\nForceCommand internal-sftp\n',
    );
    execFileSync('chown', ['-R', `${uid}:${gid}`, this.dir]);
    const env = {
      LD_PRELOAD: 'libnss_wrapper.so',
      NSS_WRAPPER_PASSWD: join(this.dir, 'passwd'),
      NSS_WRAPPER_GROUP: join(this.dir, 'group'),
    };
    const options = { ...account(), env, cwd: this.dir, stdio: ['ignore', 'ignore', 'pipe'] };
    this.server = spawn('/usr/sbin/sshd', ['-De', '-f', join(this.dir, 'config')], options);
    await once(this.server, 'spawn');
    this.server.stderr.on('data', (text) => {
      this.log += text;
    });
    await eventually('sshd to listen', () => {
      if (this.server.exitCode !== null) throw new Error(`sshd exited: ${this.log}`);
      return this.log.includes('Server listening');
    });
    box.write('user/.ssh/known_hosts', `[127.0.0.1]:${this.port} ${this.hostKey}`);
  }

  /** The keys of a YAML map that reach it. */
  as(user = 'deploy') {
    return `host: 127.0.0.1, port: ${this.port}, user: ${user}`;
  }

  path(name) {
    return join(this.home, name);
  }

  /** Empty when there is no such file. */
  read(name) {
    return fs.existsSync(this.path(name)) ? fs.readFileSync(this.path(name), 'utf8') : '';
  }

  close() {
    this.server?.kill();
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** `test`, with an `sshd` that the user of its `box` knows and has a key for. */
export const test = boxTest.extend({
  sshd: async ({ box }, use) => {
    const sshd = new Sshd();
    await sshd.start(box);
    await use(sshd);
    sshd.close();
  },
});
