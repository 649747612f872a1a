import { expect, onTestFinished } from 'vitest';
import { followPage, guidePages, shows } from './support/guide.ts';
import { callTool } from './support/model-script.ts';
import { startModelServer } from './support/model-server.ts';
import { test } from './support/sandbox.ts';

/** It gets the greeting wrong until it is told of the failed check. */
const AGENT = String.raw`
case "$*" in
  *documentation*) echo 'Run sh greet.sh NAME.' > README; reply='I wrote a README.' ;;
  *'Add a comment'*) printf '%s\n' '# Greets $1, or the world.' "$(cat greet.sh)" > greet.sh; reply='I added a comment.' ;;
  *'got: Hello, you!'*) echo 'echo "Hello, ${'$'}{1:-world}!"' > greet.sh; reply='The default is now \"world\".' ;;
  *) echo 'echo "Hello, ${'$'}{1:-you}!"' > greet.sh; reply='I gave the name a default.' ;;
esac
cat <<END
{"type":"system","subtype":"init","session_id":"$$"}
{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Edit","input":{"file_path":"greet.sh"}}]}}
{"type":"result","subtype":"success","result":"$reply","total_cost_usd":0.04,"usage":{"input_tokens":9000,"output_tokens":400}}
END`;

test('the guide works as written, page after page', async ({ box }) => {
  const settle = (reason) => callTool('set_task_status', { task: 'tidy', status: 'completed', reason });
  const model = await startModelServer([
    callTool('list'),
    settle('It looks tidy.'),
    callTool('remove'),
    settle('old.tmp is deleted.'),
  ]);
  onTestFinished(() => model.close());
  box.program('claude', AGENT);
  delete box.env.REPRISE_HOME;
  // The first page needs a sandbox and the last PostgreSQL, so they are followed in full/guide.test.ts.
  for (const page of guidePages.filter((each) => each !== 'first-task' && each !== 'machines'))
    await followPage(box, page, (text) => text.replace('http://localhost:11434/v1', model.url));
});

test('output may differ from a page only where the page has an ellipsis', () => {
  expect(shows(['…', 'a (…)', '…'], 'x\ny\na (1s)\n')).toBe(true);
  expect(shows(['a', 'c'], 'a\nb\nc\n')).toBe(false);
  expect(shows(['a…c'], 'a\nc\n')).toBe(false);
  expect(shows([], 'a\n')).toBe(false);
});
