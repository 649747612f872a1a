import { expect, test } from 'vitest';
import { loginFor, qualifiedImage, registryOf } from './logins.ts';

test.each([
  ['alpine:3', 'docker.io/library/alpine:3', 'docker.io'],
  ['team/app', 'docker.io/team/app', 'docker.io'],
  ['registry.example:5000/app', 'registry.example:5000/app', 'registry.example:5000'],
  ['localhost/app', 'localhost/app', 'localhost'],
])('the registry of %s', (image, qualified, registry) => {
  expect([qualifiedImage(image), registryOf(image)]).toEqual([qualified, registry]);
});

test('a login is found in each of its forms, for its own registry alone', () => {
  const auth = btoa('me:pw');
  const config = JSON.stringify({ auths: { 'https://index.docker.io/v1/': { auth } } });
  for (const logins of [{ 'docker.io': { username: 'me', password: 'pw' } }, { 'docker.io': auth }, config]) {
    expect(loginFor('docker.io', logins, 'here')).toBe(auth);
    expect(loginFor('docker.io.example', logins, 'here')).toBeUndefined();
  }
  expect(() => loginFor('docker.io', 'me:pw', 'here')).toThrow('here is not the JSON of a Docker config file');
});
