import { expect, test } from 'vitest';
import { routesFor } from './rules.ts';

const set = (scope, channels, rest = {}) => ({
  scope,
  enabled: true,
  routes: channels.map((channelId) => ({ channelId, enabled: !channelId.startsWith('off') })),
  ...rest,
});

test('the narrowest scope that is configured applies alone', () => {
  const sets = [
    set('global', ['all', 'off']),
    set('global', ['from-config']),
    set('workspace:ops', ['ops']),
    set('workspace:web', ['web'], { inheritGlobal: true }),
    set('workflow:own', ['own']),
    set('workflow:silent', []),
    set('workflow:disabled', ['own'], { enabled: false }),
  ];
  const channels = (workflow, workspace) => routesFor(sets, { workflow, workspace }).map((route) => route.channelId);
  expect(channels('other')).toEqual(['all', 'from-config']);
  expect(channels('other', 'web')).toEqual(['all', 'from-config']);
  expect(channels('other', 'ops')).toEqual(['ops']);
  expect(channels('own', 'ops')).toEqual(['own']);
  expect([channels('silent', 'ops'), channels('disabled')]).toEqual([[], []]);
});

test("a rule in config.yaml names a repository's workflow as people do, and a stored rule is for one workflow", () => {
  const names = ['lint', 'lint@home', 'lint@shop', 'lint@shop-3f9a1c'];
  const sets = names.map((name) => set(`workflow:${name}`, [name], { source: 'config' }));
  sets.push(set('workflow:lint', ['stored'], { source: 'api' }), set('global', ['all']));
  const channels = (workflow) => routesFor(sets, { workflow }).map((route) => route.channelId);
  expect(channels('lint')).toEqual(['lint', 'lint@home', 'stored']);
  expect(channels('lint@shop-3f9a1c')).toEqual(['lint', 'lint@shop', 'lint@shop-3f9a1c']);
  expect(channels('lint@till-000000')).toEqual(['lint']);
  expect(channels('do@shop-3f9a1c')).toEqual(['all']);
});
