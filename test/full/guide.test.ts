import { afterAll } from 'vitest';
import { followPage } from '../support/guide.ts';
import { testOn } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';
import { test as inBox } from '../support/sandbox.ts';
import { init, result } from '../usage/stand-in.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

test("the guide's page on machines works as written", ({ machines }) => followPage(machines.desk, 'machines'));

inBox("the guide's first page works as written", async ({ box }) => {
  const edit = { type: 'tool_use', id: 't', name: 'Edit', input: { file_path: 'greet.sh' } };
  const event = JSON.stringify({ type: 'assistant', message: { content: [edit] } });
  box.program('claude', `echo 'echo "Hello, \${1:-you}!"' > greet.sh; id=talk; ${init}; echo '${event}'; ${result()}`);
  await followPage(box, 'first-task');
});
