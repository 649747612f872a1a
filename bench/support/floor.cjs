// The least that a durable engine in Node can do for a step: spawn it, give it a log, and make two synced commits.
// It is plain JavaScript so that it starts as fast as Node allows.
const { spawn } = require('node:child_process');
const { closeSync, mkdirSync, openSync } = require('node:fs');
const Sqlite = require(Number(process.versions.napi) >= 10 ? 'better-sqlite3-napi' : 'better-sqlite3');

const [dir = '', shape, count] = process.argv.slice(2);
const logs = `${dir}/${process.pid}-${Date.now()}`;
mkdirSync(logs, { recursive: true });
const db = new Sqlite(`${dir}/floor.db`);
db.exec('pragma journal_mode = wal; pragma synchronous = full; create table if not exists events (step, what)');
const commit = db.prepare('insert into events values (?, ?)');

/** @type {(index: number) => Promise<void>} */
const step = async (index) => {
  commit.run(index, 'started');
  const log = openSync(`${logs}/${index}.log`, 'a');
  const child = spawn('sh', ['-c', 'true'], { stdio: ['ignore', log, log] });
  closeSync(log);
  const code = await new Promise((resolve) => child.on('exit', resolve));
  commit.run(index, `ended with ${code}`);
};

void (async () => {
  const indexes = Array.from({ length: Number(count) }, (_, index) => index);
  if (shape === 'fan-out') await Promise.all(indexes.map(step));
  else for (const index of indexes) await step(index);
  db.close();
})();
