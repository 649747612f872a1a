// Adds this version's store to those that every later version must open:
// npx vitest run -c test/stored/vitest.config.ts
// One line is an SQL statement or a file of a run. `<root>` and `<model>` stand for a directory and a model's URL.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import manifest from '../../package.json' with { type: 'json' };
import { identify } from '../../src/process/identity.ts';
import { callTool } from '../support/model-script.ts';
import { startModelServer } from '../support/model-server.ts';
import { test } from '../support/sandbox.ts';

test('make the store', async ({ box }) => {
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

  const sqlite = new Sqlite(join(box.home, 'reprise/data/reprise.db'));
  const lines = [];
  for (const { type, name, sql } of sqlite.prepare('select * from sqlite_schema where sql is not null').all()) {
    lines.push({ sql });
    for (const values of type === 'table' ? sqlite.prepare(`select * from ${name}`).raw().all() : [])
      lines.push({ sql: `insert into ${name} values (${values.map(() => '?')})`, values });
  }
  for (const file of readdirSync(box.home, { recursive: true }).sort()) {
    if (/^(dags|reprise\/data\/(reprise\.db|bin\/))/.test(file) || !statSync(join(box.home, file)).isFile()) continue;
    lines.push({ file, text: readFileSync(join(box.home, file), 'utf8') });
  }
  const text = lines
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('')
    .replaceAll(box.root, '<root>')
    .replaceAll(model.url, '<model>')
    .replaceAll(identify(process.pid).split('_')[2], 'boot')
    .replace(new RegExp(`(?<=(name|actor)\\\\":\\\\"|by )${userInfo().username}\\b`, 'g'), 'user')
    .replaceAll(`os:${process.getuid()}`, 'os:1000');
  writeFileSync(join(import.meta.dirname, `${manifest.version}.jsonl`), text);
  sqlite.close();
  await model.close();
});
