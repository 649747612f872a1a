// The benchmarks use this too, so it is typed.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';

export const PASSWORD = 'pg-p4ssw0rd';

/** `REPRISE_POSTGRES_BIN`, a directory on the `PATH`, or where Debian puts it. */
function binDir() {
  const debian = fs.existsSync('/usr/lib/postgresql') ? fs.readdirSync('/usr/lib/postgresql') : [];
  const dirs = [
    process.env.REPRISE_POSTGRES_BIN,
    ...(process.env.PATH ?? '').split(':'),
    ...debian.map((each) => `/usr/lib/postgresql/${each}/bin`),
  ];
  const found = dirs.find((dir) => dir && fs.existsSync(join(dir, 'initdb')) && fs.existsSync(join(dir, 'postgres')));
  if (!found)
    throw new Error('PostgreSQL is not installed. Install it, or set REPRISE_POSTGRES_BIN to its bin directory.');
  return found;
}

/** PostgreSQL refuses to run as root. */
export function account(): { uid?: number; gid?: number } {
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : {};
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A PostgreSQL server of its own, on loopback. */
export class Postgres {
  dir = fs.mkdtempSync(join(tmpdir(), 'reprise-postgres-'));
  options = { ...account(), cwd: this.dir, env: { LC_ALL: 'C' }, stdio: 'ignore' as const };
  databases = 0;
  port = 0;
  server?: ChildProcess;
  /** Without it, recovery from a crash does not first sync every file, which takes longer than a lease on a busy disk. */
  syncs = false;

  static async create({ syncs = false } = {}) {
    const postgres = Object.assign(new Postgres(), { syncs });
    const { dir, options } = postgres;
    if (options.uid && options.gid) fs.chownSync(dir, options.uid, options.gid);
    fs.writeFileSync(join(dir, 'password'), PASSWORD);
    const flags = ['--username=reprise', '--pwfile=password', '--auth=scram-sha-256', '--encoding=UTF8', '--no-sync'];
    execFileSync(join(binDir(), 'initdb'), [...flags, 'data'], options);
    postgres.port = await freePort();
    await postgres.start();
    return postgres;
  }

  url(database = 'postgres', port = this.port) {
    return `postgres://reprise:${PASSWORD}@127.0.0.1:${port}/${database}`;
  }

  async query(text: string, url = this.url()) {
    const client = new pg.Client(url);
    client.on('error', () => {});
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }

  /** The URL of a new, empty database. */
  async newDatabase() {
    const name = `test${++this.databases}`;
    await this.query(`create database ${name}`);
    return this.url(name);
  }

  async start() {
    const args = [
      '-D',
      'data',
      '-h',
      '127.0.0.1',
      '-p',
      String(this.port),
      '-k',
      '',
      '-N',
      '200',
      '-c',
      `fsync=${this.syncs}`,
    ];
    this.server = spawn(join(binDir(), 'postgres'), args, this.options);
    while (!(await this.query('select').catch(() => false))) {
      if (this.server.exitCode !== null) throw new Error('PostgreSQL did not start');
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }

  /** SIGINT ends every connection and shuts down cleanly; SIGQUIT is a crash. */
  async stop(signal: NodeJS.Signals = 'SIGINT') {
    if (this.server?.exitCode === null && this.server.kill(signal)) await once(this.server, 'exit');
  }

  async remove() {
    await this.stop('SIGQUIT');
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
