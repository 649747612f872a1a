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
