import { rmSync, symlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { eventually, test } from '../support/sandbox.ts';
import { serving } from '../support/server.ts';

const R = '/dag-runs/flow/r';
const LOG = `${R}/steps/talk/log`;

test('a log is followed while it grows, and read by line and by search', async ({ box }) => {
  const { api } = await serving(
    box,
    `
steps:
  - id: talk
    run: seq 1500; echo oops >&2; until [ -e <root>/go ]; do sleep 0.05; done; echo Énd
`,
  );
  await api.run((run) => run.nodes[0].attempts.length > 0);
  const early = await eventually('the first lines', async () => {
    const range = await api.get(`${LOG}/bytes?length=16`);
    return range.content.endsWith('1500\n') && range;
  });
  expect(early).toMatchObject({ content: '1498\n1499\n1500\n', live: true });
  box.write('go', '');
  await api.until('succeeded');
  expect(await api.get(`${LOG}/bytes?from=${early.end}`)).toMatchObject({ content: 'Énd\n', live: false });

  expect(await api.get(LOG)).toMatchObject({ lineCount: 1000, totalLines: 1501, hasMore: true, isEstimate: false });
  const windows = { 'tail=2': '1500\nÉnd', 'head=2': '1\n2', 'offset=7&limit=2': '7\n8', 'stream=stderr': 'oops' };
  for (const [query, content] of Object.entries(windows))
    expect((await api.get(`${LOG}?${query}`)).content).toBe(content);
  expect((await api.get(`${LOG}/search?q=éND`)).matches).toEqual([{ offset: early.end, text: 'Énd' }]);
  expect((await api.get(`${R}/log`)).content).toContain('talk');
  expect((await api.send('GET', `${LOG}?limit=10001`)).status).toBe(400);
  expect((await api.send('GET', `${R}/steps/silent/log`)).status).toBe(404);
});

test('artifacts and logs never run as script, and lead nowhere outside the run', async ({ box }) => {
  const outside = box.write('private/key.txt', 'not for the API');
  const { api } = await serving(
    box,
    `
artifacts: {enabled: true}
steps:
  - id: talk
    run: |
      cd "$DAG_RUN_ARTIFACTS_DIR"; printf %s "$PWD" > <root>/where
      mkdir docs; echo '# Plan' > 'docs/plän "1".md'
      for kind in html svg js; do echo '<script>alert(1)</script>' | tee "page.$kind"; done
      printf 'a\\000b' > data.bin; mkfifo pipe
      ln -s page.js alias.txt; ln -s <root>/private/key.txt leak.txt; ln -s <root>/private door
`,
  );
  const run = await api.run('succeeded');
  expect(run.artifactsAvailable).toBe(true);
  const { items } = await api.get(`${R}/artifacts?recursive=true`);
  expect(items.map(({ name }) => name)).toEqual(['docs', 'alias.txt', 'data.bin', 'page.html', 'page.js', 'page.svg']);
  const [plan] = items[0].children;
  const route = (verb, path) => `${R}/artifacts/${verb}?path=${encodeURIComponent(path)}`;
  expect(await api.get(route('preview', plan.path))).toMatchObject({ kind: 'markdown', content: '# Plan\n', size: 7 });
  expect(await api.get(route('download', plan.path))).toBe('# Plan\n');
  expect((await api.get(route('preview', 'data.bin'))).kind).toBe('binary');

  for (const path of [...['html', 'svg', 'js'].map((kind) => route('download', `page.${kind}`)), `${LOG}/download`]) {
    const { headers } = await api.send('GET', path);
    expect(headers.get('Content-Type')).not.toMatch(/html|script/);
    expect(headers.get('Content-Disposition')).toMatch(/^attachment/);
    expect(headers.get('Content-Security-Policy')).toMatch(/default-src 'none'.*sandbox$/);
    expect(headers.get('X-Content-Type-Options')).toBe('nosniff');
  }

  const refused = {
    'leak.txt': 404,
    'door/key.txt': 404,
    pipe: 404,
    docs: 404,
    '../x': 400,
    [outside]: 400,
    'a\0': 400,
  };
  for (const [path, status] of Object.entries(refused)) {
    for (const verb of ['preview', 'download'])
      expect((await api.send('GET', route(verb, path))).status, path).toBe(status);
  }
  expect((await api.send('GET', `${R}/artifacts?path=door`)).status).toBe(404);

  for (const [path, target] of [
    [box.read('where'), box.path('private')],
    [run.nodes[0].stdout, outside],
  ]) {
    rmSync(path, { recursive: true });
    symlinkSync(target, path);
  }
  for (const path of [route('download', 'key.txt'), `${R}/artifacts`, LOG, `${LOG}/download`]) {
    expect((await api.send('GET', path)).status, path).toBe(404);
  }
});
