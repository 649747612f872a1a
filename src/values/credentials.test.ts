import { expect, test } from 'vitest';
import { credentialsIn } from './credentials.ts';

const long = 'abcdefghijkl';

test.each(
  'ANTHROPIC_API_KEY GITHUB_TOKEN PGPASSWORD DB_PASS SECRET_KEY_BASE STRIPE_KEY_2 clientSecret npm_token GH_PAT'.split(
    ' ',
  ),
)('%s names a credential, if the value has 12 characters', (name) => {
  expect([credentialsIn(name, long), credentialsIn(name, long.slice(1))]).toEqual([[long], []]);
});

test.each('TOKEN_URL KEY_FILE AUTH_DOMAIN SSH_PUBLIC_KEY AUTHOR KEYBOARD BYPASS TOKENIZER APP_NAME'.split(' '))(
  '%s names none',
  (name) => expect(credentialsIn(name, long)).toEqual([]),
);

test.each([
  ['GOOGLE_APPLICATION_CREDENTIALS', '/etc/google/key.json', []],
  ['AWS_SECRET_ACCESS_KEY', `/${long}+/x`, [`/${long}+/x`]],
  ['DATABASE_URL', `postgres://app:${long}@db:5432/app`, [long]],
  ['DATABASE_URL', 'postgres://postgres:postgres@localhost/app_development', []],
  ['CACHE', `redis://:${long}%40x@cache`, [`${long}%40x`, `${long}@x`]],
  ['CACHE', `redis://u:${long}@100%@cache`, [`${long}@100%`]],
  ['JDBC', `jdbc:postgresql://db/app?user=a&password=${long}&ssl=true`, [long]],
  ['SITE', 'https://example.com:8443/users/someone@example.com', []],
])('%s=%s holds %j', (name, value, found) => {
  expect(credentialsIn(name, value)).toEqual(found);
});
