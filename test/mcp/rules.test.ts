import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';
import { overStdio, REVIEW, RUN, WAIT } from './client.ts';

const BAD = 'invalid_tool_input';
const MISSING = 'resource_not_found';
const SPEC = 'steps: [{id: a, run: echo a}]\n';

test('the server describes its tools, resources and prompts, and its example loads', async ({ box }) => {
  const { client, read, change } = await overStdio(box);
  expect(client.getServerVersion().name).toBe('dagu');
  expect(client.getServerCapabilities()).toMatchObject({ tools: {}, prompts: {}, resources: { subscribe: true } });
  const { tools } = await client.listTools();
  expect(tools.map(({ name, annotations }) => [name, annotations])).toEqual([
    ['dagu_read', { readOnlyHint: true, openWorldHint: false }],
    ['dagu_change', { destructiveHint: true, openWorldHint: false }],
    ['dagu_execute', { destructiveHint: true, openWorldHint: false }],
  ]);
  expect(tools[2].inputSchema).toMatchObject({
    required: ['action', 'name'],
    properties: { action: { enum: expect.arrayContaining(['push_back']) }, inputs: { type: 'object' } },
  });

  const topics = (await read({ target: 'references' })).items.map(({ name }) => name);
  expect(topics).toEqual(['authoring', 'tools', 'read-tool', 'change-tool', 'execute-tool', 'review', 'notifications']);
  for (const { uri, mimeType } of (await client.listResources()).resources) {
    expect((await client.readResource({ uri })).contents).toMatchObject([{ uri, mimeType, text: expect.any(String) }]);
  }
  const { resourceTemplates } = await client.listResourceTemplates();
  expect(resourceTemplates.map(({ uriTemplate }) => uriTemplate)).toContain('dagu://runs/{name}/{dagRunId}');
  const [, spec] = /```yaml\n(.*?)```/s.exec((await read({ target: 'reference' })).text);
  expect(await change({ name: 'example', spec })).toMatchObject({ valid: true, errors: [], warnings: [] });

  const { prompts } = await client.listPrompts();
  expect(prompts.map(({ name, arguments: takes }) => [name, ...takes.map((each) => each.name)])).toEqual([
    ['dagu_create_dag', 'goal'],
    ['dagu_edit_dag', 'name', 'change'],
    ['dagu_debug_failed_run', 'name', 'dagRunId'],
  ]);
  const { messages } = await client.getPrompt({ name: 'dagu_create_dag', arguments: { goal: 'tidy up' } });
  expect(messages[0].content.text).toContain('tidy up');
  await expect(client.getPrompt({ name: 'dagu_edit_dag', arguments: { name: 'a' } })).rejects.toThrow('change');
});

test('dagu_read', async ({ box }) => {
  box.workflow(
    "labels: [team=a]\nsteps: [{id: count, run: 'seq 5; echo oops >&2'}]\nhandler_on: {exit: {run: 'true'}}",
  );
  box.workflow(`schedule: '0 3 * * *'\n${SPEC}`, 'nightly');
  box.workflow('steps: 3', 'broken');
  box.write('home/dags/latin.yaml', Buffer.from('# caf\xe9', 'latin1'));
  const mcp = await overStdio(box);
  await mcp.execute({ action: 'start', ...RUN, ...WAIT });
  const log = { target: 'step_log', ...RUN, stepName: 'count' };

  for (const [input, data, link] of [
    [
      { target: 'dags', query: 'labels=team%3Da' },
      { items: [{ name: 'flow', latestRun: { dagRunId: 'r', status: 4 } }] },
    ],
    [{ target: 'dags', query: 'active=true' }, { items: [{ schedule: ['0 3 * * *'], nextRun: expect.any(String) }] }],
    [
      { uri: 'dagu://dags?perPage=1&order=desc' },
      { items: [{ name: 'nightly' }], pagination: { totalPages: 4 } },
      'dags',
    ],
    [
      { target: ' dag ', name: 'flow', query: null, uri: ' ' },
      { specUri: 'dagu://dags/flow/spec', steps: [{ id: 'count' }] },
    ],
    [{ target: 'dag_spec', name: 'broken' }, { spec: 'steps: 3', errors: [expect.any(String)] }, 'dag_spec'],
    [
      { target: 'dag_search', search: 'STEPS', limit: 2 },
      { results: [{ name: 'broken' }, { name: 'flow' }], nextCursor: 'flow' },
    ],
    [
      { target: 'dag_search', search: 'steps', cursor: 'flow' },
      { results: [{ matches: [{ lineNumber: 2 }] }], hasMore: false },
    ],
    [{ target: 'runs', query: 'status=2&status=4' }, { items: [{ ...RUN, labels: ['team=a'] }] }],
    [{ target: 'runs', query: 'toDate=5' }, { items: [] }],
    [
      { uri: 'dagu://runs/flow/latest' },
      { ...RUN, uri: 'dagu://runs/flow/r', handlers: { onExit: { status: 4 } } },
      'dag_run',
    ],
    [
      { target: 'run_logs', ...RUN, query: 'tail=1' },
      { schedulerLog: { lineCount: 1, hasMore: true }, stepLogs: [{ hasStdout: true }, { hasStdout: false }] },
      'dag_run_logs',
    ],
    ...[
      [undefined, { stdoutContent: '1\n2\n3\n4\n5', stderrContent: 'oops', totalLines: 5, hasMore: false }],
      ['tail=1&stream=stdout', { stdoutContent: '5', stderrContent: '', hasMore: true }],
      ['head=1', { stdoutContent: '1' }],
      ['limit=2', { stdoutContent: '1\n2' }],
      ['offset=2&limit=2', { stdoutContent: '2\n3', lineCount: 2 }],
      ['stream=stderr', { stdoutContent: '', stderrContent: 'oops', totalLines: 1 }],
    ].map(([query, data]) => [{ ...log, query }, data, 'dag_run_step_log']),
  ]) {
    const { structuredContent: got, content } = await mcp.call('read', input);
    const label = JSON.stringify([input, got]);
    expect.soft(got, label).toMatchObject({ data, references: expect.arrayContaining(['dagu://reference/tools']) });
    const links = content.filter(({ type }) => type === 'resource_link').map(({ name, uri }) => [name, uri]);
    expect.soft([links, 'uri' in got], label).toEqual(link ? [[[link, got.uri]], true] : [[], false]);
    const listing = got.target === 'dags' ? `\n\n${JSON.stringify(got.data, undefined, 2)}` : '';
    expect.soft(content[0].text).toBe(`Dagu read completed.${listing}`);
  }
  expect((await mcp.call('read', log)).structuredContent).toMatchObject(log);

  const queries = [
    ...['page=0', 'perPage=201', 'sort=size', 'name=', 'name=a&name=b', '?page=1', 'x=1'].map((query) => ({
      target: 'dags',
      query,
    })),
    ...['status=9', 'limit=501', 'fromDate=today', 'cursor=x'].map((query) => ({ target: 'runs', query })),
    ...['tail=1&head=1', 'tail=1&limit=1', 'offset=0', 'head=10001', 'stream=both'].map((query) => ({ ...log, query })),
    { target: 'run_logs', ...RUN, query: 'tail=0' },
  ];
  const badUris = [
    'http://runs',
    'dagu://',
    'dagu://runs/flow',
    'dagu://runs//r',
    'dagu://dags/%zz/spec',
    'dagu://runs?status=9',
    'dagu://runs/flow/r?tail=1',
    'dagu://runs#x',
  ];
  await mcp.refuses('read', [
    [{}, BAD, 'target'],
    [{ target: 'runs', uri: 'dagu://runs' }, BAD, 'target'],
    [{ target: 'runs', constructor: 1 }, BAD, 'constructor'],
    [{ target: 7 }, BAD, 'target'],
    [{ target: 'run', name: 'flow' }, BAD, 'dagRunId'],
    [{ target: 'runs', name: 'flow' }, BAD, 'name'],
    [{ target: 'run_logs', ...RUN, subRunId: 'x' }, BAD, 'subRunId'],
    [{ target: 'dag_search', search: 'a', limit: 51 }, BAD, 'limit'],
    [{ target: 'RUNS' }, 'unsupported_read_target', 'target'],
    ...queries.map((input) => [input, BAD, 'query']),
    ...badUris.map((uri) => [{ uri }, 'invalid_resource_uri', 'uri']),
    [{ uri: 'dagu://wiki/a' }, 'unsupported_resource', 'uri'],
    [{ target: 'reference', name: 'constructor' }, MISSING],
    [{ target: 'run', name: 'flow', dagRunId: 'x' }, MISSING],
    [{ target: 'run', ...RUN, subRunId: 'x' }, MISSING],
    [{ ...log, stepName: 'x' }, MISSING],
    [{ target: 'dag_spec', name: 'latin' }, 'resource_unavailable'],
  ]);
  expect((await mcp.call('read', { target: 'dag_spec', name: 'flwo' })).structuredContent).toMatchObject({
    ...{ code: MISSING, target: 'dag_spec', uri: 'dagu://dags/flwo/spec', details: { didYouMean: ['flow'] } },
  });

  expect((await mcp.client.readResource({ uri: 'dagu://dags/broken/spec' })).contents[0].text).toBe('steps: 3');
  await expect(mcp.client.readResource({ uri: 'dagu://runs/flow/x' })).rejects.toMatchObject({
    data: { code: MISSING, resourceUri: 'dagu://runs/flow/x', operation: 'read' },
  });
  await expect(mcp.subscribe('dagu://wiki')).rejects.toMatchObject({ data: { code: 'unsupported_resource' } });
});

test('a run that has waited for a year is listed without a date', async ({ box }) => {
  const clock = box.write('past.cjs', 'const now = Date.now; Date.now = () => now() - 365 * 86400e3;');
  await box.start('steps: [{id: ask, action: human.task, with: {prompt: Well?}}]', [], {
    env: { NODE_OPTIONS: `--require ${clock}` },
  });
  const { items } = await (await overStdio(box)).read({ target: 'runs', query: 'status=7' });
  expect(items).toMatchObject([{ ...RUN, waiting: [{ stepName: 'ask', prompt: 'Well?' }] }]);
  expect(Date.now() - Date.parse(items[0].startedAt)).toBeGreaterThan(364 * 86400e3);
});

test('dagu_change', async ({ box }) => {
  box.workflow(SPEC, 'taken');
  const mcp = await overStdio(box);
  const [a, b] = ['dagu://dags/a/spec', 'dagu://dags/b/spec'];
  const apply = { mode: 'apply', name: 'a' };
  const rename = { type: 'rename_dag', name: 'a', newName: 'b' };
  const remove = { type: 'delete_dag', name: 'b' };
  const edited = `\n${SPEC}\n`;

  for (const [input, text, fields, uris, files] of [
    [
      { name: 'a', spec: SPEC },
      'DAG spec is valid. Re-run with mode=apply to write it.',
      { mode: 'preview', type: 'upsert_dag', applied: false, errors: [], dag: { name: 'a' } },
      [a, a],
      ['', ''],
    ],
    [
      { ...apply, spec: SPEC },
      'DAG change applied.',
      { applied: true, created: true, updated: false },
      [a, a],
      [SPEC, ''],
    ],
    [
      { ...apply, spec: 'steps: 3' },
      'DAG spec is not valid; no changes were applied.',
      { valid: false, applied: false, errors: expect.arrayContaining([expect.stringContaining('a.yaml:1:1')]) },
      [a, a],
      [SPEC, ''],
    ],
    [{ ...apply, spec: edited }, 'DAG change applied.', { created: false, updated: true }, [a, a], [edited, '']],
    [
      rename,
      'DAG rename is valid. Re-run with mode=apply to rename it.',
      { newDagName: 'b', newDagUri: b },
      [a, a],
      [edited, ''],
    ],
    [{ ...apply, ...rename }, 'DAG rename applied.', { applied: true, dagName: 'a' }, [undefined, b], ['', edited]],
    [remove, 'DAG deletion is valid. Re-run with mode=apply to delete it.', { valid: true }, [b, b], ['', edited]],
    [{ ...apply, ...remove }, 'DAG deletion applied.', { applied: true }, [undefined, undefined], ['', '']],
  ]) {
    const { content, structuredContent: got, isError } = await mcp.call('change', input);
    expect([content[0].text, isError, got.dagUri, content[1].uri]).toEqual([text, undefined, ...uris]);
    expect(got).toMatchObject(fields);
    expect(['a', 'b'].map((name) => box.read(`home/dags/${name}.yaml`))).toEqual(files);
  }

  box.workflow(SPEC, 'a');
  await mcp.refuses('change', [
    [{ name: 'a', mode: 'Apply' }, 'unsupported_change_mode', 'mode'],
    [{ name: 'a', type: 'copy_dag' }, 'unsupported_change_type', 'type'],
    [{ spec: SPEC }, BAD, 'name'],
    [{ ...apply, name: '../out', spec: SPEC }, BAD, 'name'],
    [{ ...apply, spec: ' \n' }, BAD, 'spec'],
    [{ ...apply, spec: SPEC, newName: 'b' }, BAD, 'newName'],
    ...[undefined, 'a', 'taken', '../out'].map((newName) => [{ ...apply, ...rename, newName }, BAD, 'newName']),
    [{ ...rename, name: 'nothing' }, MISSING],
    [remove, MISSING],
  ]);
});

test('dagu_execute', async ({ box }) => {
  box.workflow(REVIEW);
  const mcp = await overStdio(box);
  const started = await mcp.call('execute', { action: 'start', ...RUN, labels: ['From=chat'], ...WAIT });
  expect(started.content.slice(0, 3)).toMatchObject([
    { text: expect.stringMatching(/^Dagu execute action completed/) },
    { name: 'dag_run', uri: 'dagu://runs/flow/r' },
    { name: 'dag_run_logs', uri: 'dagu://runs/flow/r/logs' },
  ]);
  const { run } = started.structuredContent;
  expect(started.structuredContent).toMatchObject({
    targetType: 'dag',
    completed: false,
    run: { labels: ['from=chat'] },
  });

  const start = { action: 'start', name: 'flow' };
  const approve = { action: 'approve', ...RUN, stepName: 'review' };
  await mcp.refuses('execute', [
    [{ name: 'flow' }, BAD, 'action'],
    [{ action: 'complete', name: 'flow' }, BAD, 'action'],
    [{ action: 'start' }, BAD, 'name'],
    [{ ...start, queue: 'q' }, BAD, 'queue'],
    [{ ...start, targetType: 'run' }, BAD, 'targetType'],
    [{ ...start, targetType: 'inline_spec' }, BAD, 'spec'],
    [{ ...start, targetType: 'dag', spec: SPEC }, BAD, 'spec'],
    [{ ...start, params: [] }, BAD, 'params'],
    [{ ...start, waitTimeoutSeconds: 5 }, BAD, 'waitTimeoutSeconds'],
    [{ ...start, wait: true, waitTimeoutSeconds: 301 }, BAD, 'waitTimeoutSeconds'],
    [{ ...start, spec: 'steps: 3' }, BAD],
    [{ ...start, dagRunId: 'a b' }, BAD],
    [{ ...start, dagRunId: 'r' }, 'conflict'],
    [{ ...start, name: 'nothing' }, MISSING],
    [{ action: 'stop', ...RUN, singleton: false }, BAD, 'singleton'],
    [{ action: 'stop', ...RUN, labels: [] }, BAD, 'labels'],
    [{ action: 'stop', ...RUN, targetType: 'dag' }, BAD, 'targetType'],
    [{ action: 'stop', ...RUN, dagRunId: 'latest' }, MISSING],
    [{ action: 'retry', ...RUN, includeDownstream: true }, BAD, 'includeDownstream'],
    [{ action: 'retry', ...RUN }, 'conflict'],
    [{ ...approve, stepName: '' }, BAD, 'stepName'],
    [{ ...approve, reason: 'fine' }, BAD, 'reason'],
    [{ ...approve, subDAGRunId: 'x', attemptId: 'x' }, MISSING],
    [{ ...approve, stepName: 'x', attemptId: 'x' }, 'conflict', 'attemptId'],
    [{ ...approve, stepName: 'x' }, MISSING, 'stepName'],
    [{ ...approve, inputs: { score: '5' } }, BAD, 'inputs'],
    [{ ...approve, action: 'push_back' }, BAD, 'inputs'],
    [{ ...approve, action: 'reject' }, BAD, 'action'],
  ]);
  expect((await mcp.call('execute', { action: 'stop', name: 'flow' })).structuredContent).toEqual({
    ...{ code: BAD, message: 'The dagRunId field is required.', field: 'dagRunId' },
    ...{ action: 'stop', targetType: 'run', dagName: 'flow' },
  });
  expect(await mcp.read({ target: 'run', ...RUN })).toEqual(run);

  await mcp.execute({ ...approve, inputs: { score: 5 }, ...WAIT });
  expect((await mcp.call('execute', { ...approve, inputs: { score: 5 } })).structuredContent).toMatchObject({
    ...{ code: 'conflict', details: { stepStatus: 4, stepStatusLabel: 'succeeded' } },
  });

  const inline = { name: 'adhoc', dagRunId: 'i' };
  const spec = `params: [{file: none}]\nsteps: [{id: a, run: 'test -e "\${params.file}"'}]`;
  const failed = await mcp.execute({ action: 'start', ...inline, spec, params: { file: box.path('it is') }, ...WAIT });
  expect(failed).toMatchObject({ targetType: 'inline_spec', completed: true, statusLabel: 'failed' });
  box.write('it is', '');
  expect(await mcp.execute({ action: 'retry', ...inline, stepName: 'a', ...WAIT })).toMatchObject({ status: 4 });

  const queued = { name: 'flow', dagRunId: 'q' };
  expect((await mcp.execute({ action: 'enqueue', ...queued, queue: 'slow' })).warning).toContain('no scheduler');
  await mcp.refuses('execute', [
    [{ action: 'enqueue', name: 'flow', singleton: true }, 'conflict'],
    [{ action: 'stop', ...RUN }, 'conflict'],
    [{ action: 'retry', ...inline, stepName: 'x' }, MISSING, 'stepName'],
  ]);
  expect(await mcp.execute({ action: 'stop', ...queued, ...WAIT })).toMatchObject({ statusLabel: 'aborted' });
});
