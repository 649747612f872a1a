// Adds this version's stores to those that every later version must open:
// npx vitest run -c test/stored/vitest.config.ts
// One line is an SQL statement or a file of a run. `<root>` and `<model>` stand for a directory and a model's URL.

import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { identify } from '../../src/process/identity.ts';
import { callTool } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { Postgres } from '../support/postgres.ts';
import { test } from '../support/sandbox.ts';
import { dumpSqlite } from './checkouts/store-text.ts';

test('make the SQLite store', ({ box }) => make(box, manifest.version, () => dumpSqlite(box)));

test('make the PostgreSQL store', async ({ box }) => {
  const postgres = await Postgres.create();
  onTestFinished(() => postgres.remove());
  const url = await postgres.newDatabase();
  box.env.REPRISE_DATABASE_URL = url;
  await make(box, `postgres/${manifest.version}`, () => dumpPostgres(url));
});

/** Only what lies between the dump's headings: the rest is for `psql`, or for one version of the server. */
function dumpPostgres(url) {
  const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', url], { encoding: 'utf8' });
  const sections = dump.split(/^--\n-- .*\n--\n/m).slice(2, -1);
  return sections.filter((sql) => sql.trim()).map((sql) => ({ sql: sql.trim() }));
}

async function make(box, storeName, dump) {
  box.env.PATH = '/usr/bin:/bin';
  const model = await startModelServer([callTool('probe'), callTool('ask_user', { question: 'Which region?' })]);

  const workflows = {
    review: `type: chain
artifacts: {enabled: true}
steps:
  - {id: draft, run: 'echo "draft $note"', output: DRAFT, stdout: {artifact: draft.md}}
  - id: look
    action: human.task
    with:
      prompt: Good enough?
      artifacts: [draft.md]
      push_back: {rewind_to: draft, form: {type: object, properties: {note: {type: string}}}}
  - run: echo "shipped $DRAFT" >> <root>/tally`,
    parent: `steps: [{action: dag.run, with: {dag: child}, parallel: [only]}]
---
name: child
type: chain
steps: [{id: gate, run: echo ready, approval: {}}, {run: echo child >> <root>/tally}]`,
    agent: `type: agent
llm: {provider: local, model: small, base_url: "${model.url}"}
steps: [{id: probe, run: echo fine}]
tasks: [{name: healthy, description: It answers.}]`,
    failed: `type: chain
steps: [{run: echo before >> <root>/tally}, {run: test -e <root>/mended && echo mended >> <root>/tally}]`,
    finished: 'steps: [{foreach: {items: [1, 2], steps: [{run: echo item}]}}, {run: echo done, output: RESULT}]',
  };
  for (const [name, yaml] of Object.entries(workflows)) {
    box.workflow(yaml, name);
    const { code, stderr } = await box.run(['start', '--run-id', 'r', name]);
    if (code !== (name === 'failed' ? 1 : 0)) throw new Error(stderr);
  }
  await box.run(['human-task', 'push-back', '--run-id', 'r', '--step', 'look', '--input', 'note=shorter', 'review']);
  await box.reaches('waiting', 'review');
  await box.settles();

  const lines = dump();
  for (const file of readdirSync(box.home, { recursive: true }).sort()) {
    if (/^(dags|reprise\/data\/(reprise\.db|bin\/|databases\/))/.test(file) || !statSync(join(box.home, file)).isFile())
      continue;
    lines.push({ file, text: readFileSync(join(box.home, file), 'utf8') });
  }
  const text = lines
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('')
    .replaceAll(box.root, '<root>')
    .replaceAll(model.url, '<model>')
    .replaceAll(`"${hostname()}-`, '"host-')
    .replaceAll(identify(process.pid).split('_')[2], 'boot')
    .replace(new RegExp(`(?<=(name|actor)\\\\":\\\\"|by )${userInfo().username}\\b`, 'g'), 'user')
    .replaceAll(`os:${process.getuid()}`, 'os:1000');
  writeFileSync(join(import.meta.dirname, `${storeName}.jsonl`), text);
  await model.close();
}
