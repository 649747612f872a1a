import { expect, it } from 'vitest';
import { scratch, variables } from '../../settings/scratch.fixture.ts';
import { readSecrets } from './read-secrets.ts';

const source = (name, provider, key) => ({ name, provider, key, options: new Map() });

it("reads the workflow's variables before the host's", async () => {
  const from = { variables: variables({ A: 'own', E: '' }), host: variables({ A: 'host', B: 'host', E: 'host' }) };
  const sources = ['A', 'B', 'E'].map((key) => source(`S${key}`, 'env', key));
  expect(await readSecrets(sources, from)).toEqual({
    values: variables({ SA: 'own', SB: 'host', SE: '' }),
    failures: [],
  });
});

it('reads a whole file from the first directory that has it', async () => {
  const dirs = [scratch({ a: ' one\n' }), scratch({ a: 'other', b: '\uFEFFtwo' })];
  const sources = [source('A', 'file', 'a'), source('B', 'file', 'b'), source('C', 'file', `${dirs[1]}/a`)];
  expect((await readSecrets(sources, { dirs })).values).toEqual(variables({ A: ' one\n', B: 'two', C: 'other' }));
});

it('reports every failure, and still gives the rest', async () => {
  const dirs = [scratch({ binary: Buffer.from([0xff]), good: 'x' })];
  const { values, failures } = await readSecrets(
    [
      source('A', 'env', 'GONE'),
      source('B', 'file', 'creds/gone'),
      source('C', 'file', 'binary'),
      source('D', 'constructor', 'k'),
      source('E', 'env', 'NUL'),
      source('F', 'file', 'good'),
    ],
    { variables: variables({ NUL: 'a\0b' }), host: variables(), dirs },
  );
  expect(values).toEqual(variables({ F: 'x' }));
  expect(failures).toEqual(
    [
      /"A" from provider "env": environment variable "GONE" is not set/,
      /"B" from provider "file": secret file not found: creds\/gone/,
      /"C" from provider "file": .* not UTF-8/,
      /"D" .* unknown secret provider: constructor/,
      /"E" .* NUL byte/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});
