import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { test as plainTest } from 'vitest';
import { openPostgresStore } from '../../src/store/postgres/open.ts';
import { eventually, Sandbox } from './sandbox.ts';

/** Several machines on one database: a sandbox with its own home for each, and `desk` for the person. */
export class Machines {
  boxes = [];

  static async create(postgres) {
    const machines = new Machines();
    machines.postgres = postgres;
    machines.url = await postgres.newDatabase();
    machines.desk = machines.add('desk');
    const { root } = machines.desk;
    machines.store = await openPostgresStore(machines.url, 'test', { logs: root, data: root, artifacts: root });
    return machines;
  }

  /** Its steps have `say`, which appends the machine's name and its arguments to one file that `said` reads. */
  add(name) {
    const box = new Sandbox();
    this.boxes.push(box);
    box.env.REPRISE_DATABASE_URL = this.url;
    box.program('say', `echo ${name} "$*" >> '${this.boxes[0].path('said')}'`);
    return box;
  }

  said() {
    return this.desk.lines('said');
  }

  hears(line, seconds = 60) {
    return eventually(`"${line}"`, () => this.said().includes(line), seconds);
  }

  async worker(name, flags = [], box = this.add(name)) {
    const started = box.spawn(['worker', '--worker.id', name, '--worker.health-port', '0', ...flags]);
    await eventually(
      `worker ${name}`,
      () => {
        if (started.child.exitCode !== null) throw new Error(started.output.stderr);
        return started.output.stderr.includes('started on the filesystem');
      },
      90,
    );
    const stop = (signal = 'SIGTERM') => started.child.kill(signal) && started.ended;
    return { ...started, box, stop };
  }

  /** The row of run `r` of `flow`, once it has this status. */
  reaches(status, id = 'r', name = 'flow') {
    const probe = async () => {
      const row = await this.store.findRun(name, id).catch(() => undefined);
      if (row?.status === 'failed' && status !== 'failed') throw new Error(row.error);
      return row?.status === status && row;
    };
    return eventually(`${name}:${id} to be ${status}`, probe, 90);
  }

  /** Every row of every table, BullMQ's too. */
  async dump() {
    const text = `select query_to_xml(format('select * from %I.%I', schemaname, tablename), false, true, '') as rows
      from pg_tables where schemaname in ('public', 'bullmq')`;
    return (await this.postgres.query(text, this.url)).map(({ rows }) => rows).join('');
  }

  /** A way to the database that can go silent: it then drops what it is sent, and closes nothing. */
  async link() {
    const sockets = new Set();
    const link = { isSilent: false };
    const server = createServer((near) => {
      const far = connect(this.postgres.port, '127.0.0.1');
      for (const [from, to] of [
        [near, far],
        [far, near],
      ]) {
        sockets.add(from);
        from.on('error', () => {}).on('data', (data) => link.isSilent || to.write(data));
        from.on('close', () => link.isSilent || to.destroy());
      }
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const reset = () => {
      for (const socket of sockets) socket.destroy();
    };
    this.closeLink = () => {
      reset();
      server.close();
    };
    return Object.assign(link, {
      url: this.url.replace(`:${this.postgres.port}/`, `:${server.address().port}/`),
      mend() {
        link.isSilent = false;
        reset();
      },
    });
  }

  async close() {
    for (const box of this.boxes) box.close();
    this.closeLink?.();
    await this.store.close();
  }
}

/** `test`, with `machines` on a new database of this server. */
export function testOn(postgres) {
  return plainTest.extend({
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
    machines: async ({}, use) => {
      const machines = await Machines.create(postgres);
      await use(machines);
      await machines.close();
    },
  });
}
