import { expect, test } from 'vitest';
import { addressOf } from './address.ts';

const variables = new Map(
  Object.entries({
    GITHUB_TOKEN: 'public',
    GH_HOST: 'hub.example',
    GH_ENTERPRISE_TOKEN: 'enterprise',
    FORGEJO_URL: 'https://code.example:3000/git/',
    FORGEJO_TOKEN: 'forgejo',
  }),
);

test.each([
  ['git@github.com:ada/shop.git', 'github', 'https://api.github.com', 'public'],
  ['ssh://git@ssh.github.com:443/ada/shop', 'github', 'https://api.github.com', 'public'],
  ['https://me:secret@github.com/ada/shop/', 'github', 'https://api.github.com', 'public'],
  ['git@hub.example:ada/shop.git', 'github', 'https://hub.example/api/v3', 'enterprise'],
  ['ssh://git@code.example:2222/ada/shop.git', 'gitea', 'https://code.example:3000/git/api/v1', 'forgejo'],
  ['https://code.example:3000/git/ada/shop.git', 'gitea', 'https://code.example:3000/git/api/v1', 'forgejo'],
  ['https://code.example:4000/ada/shop.git', 'gitea', 'https://code.example:4000/api/v1', undefined],
  ['https://github.com.example/sub/ada/shop.git', 'gitea', 'https://github.com.example/sub/api/v1', undefined],
])('%s gets only the token that is meant for it', (url, kind, api, token) => {
  const address = addressOf(url, variables);
  expect(address).toMatchObject({ kind, api, owner: 'ada', name: 'shop' });
  expect(address.token).toBe(token);
});

test.each(['/srv/git/ada/shop.git', 'file:///srv/ada/shop', 'https://me:secret@code.example/shop'])(
  '%s is on no forge',
  (url) => {
    expect(() => addressOf(url, variables)).toThrow(`${url.replace('me:secret@', '')} is not a repository on`);
  },
);
