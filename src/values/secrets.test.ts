import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Json } from './json.ts';
import { mapOf } from './scope.fixture.ts';
import { MASK } from './secret-forms.ts';
import { holdsSecret, maskText, seal, sealJson, unseal, unsealJson } from './secrets.ts';
import { StreamMasker } from './stream-masker.ts';

const secretsOf = (...values: string[]) => new Map(values.map((value, index) => [`S${index}`, value]));
const stored = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** Few characters, so that secrets overlap each other and the text often. */
const crowded = (minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom('a', 'a', 'b', 'b', 'é', '"', '<', '\n', '😀'), minLength, maxLength });
const cases = fc.array(crowded(1, 5), { minLength: 1, maxLength: 4 }).chain((values) => {
  const piece = fc.oneof(crowded(0, 4), fc.constantFrom(...values, ...values.map((value) => JSON.stringify(value))));
  const text = fc.array(piece, { maxLength: 10 }).map((pieces) => pieces.join(''));
  return fc.record({ secrets: fc.constant(secretsOf(...values)), text, other: text });
});

describe('masking', () => {
  test.each([
    ['each occurrence', ['key'], 'key, keykey', '#, ##'],
    ['the longest first', ['abc', 'abcdef', 'cd'], 'abcdef abc', '# #'],
    ['secrets that overlap, whole', ['abcd', 'cdef'], '<abcdef>', '<#>'],
    ['a secret that overlaps itself', ['aba'], 'ababa', '#'],
    ['nothing for an empty secret', [''], 'text', 'text'],
    ['pattern characters as text', ['a.*'], 'ab a.*', 'ab #'],
    ['a file secret as read, and trimmed', ['token\n'], '[token\n] [token]', '[#] [#]'],
    ['a CRLF secret after its line ends changed', ['a\r\nb\r\n'], '[a\nb]', '[#]'],
    ['JSON escapes', ['a"b\\\n'], '"a\\"b\\\\\\n"', '"#"'],
    ["Go's JSON escapes", ['<a&b>'], '\\u003ca\\u0026b\\u003e', '#'],
    ["Python's JSON escapes", ['clé😀'], 'cl\\u00e9\\ud83d\\ude00', '#'],
    ["PHP's JSON escapes", ['a/b'], 'a\\/b', '#'],
    ['each line', ['line-one\r\n  line  two\r\n'], '> line-one\n> line  two\n> line two', '> #\n> #\n> #'],
    ['no line that is only a bracket', ['{\n"k": "value"\n}'], '{ "k": "value", "n": 1 }', '{ #, "n": 1 }'],
    ['changed white space', ['ab\tc\nd'], '[ab c d] [ab\tcd] [abcd]', '[#] [#] [#]'],
    ['JSON inside JSON', ['a"b'], 'a\\\\\\"b', '#'],
  ])('masks %s', (_, values, text, masked) => {
    expect(maskText(text, secretsOf(...values))).toBe(masked.replaceAll('#', MASK));
  });

  test.each(["it's-hush", "'hush'", 'hush "a" b\'c $d', 'hush\\é\t', "hush\n'x\ny"])('masks %j in a trace', (value) => {
    for (const shell of ['bash', 'sh']) {
      const script = 'set -x; true "$X"; true $X; Y=$X';
      const { stderr } = spawnSync(shell, ['-c', script], {
        env: { X: value, PATH: process.env.PATH },
        encoding: 'utf8',
      });
      expect(stderr).toContain('hush');
      expect(maskText(stderr, secretsOf(value))).not.toContain('hush');
    }
  });

  test('takes only a telling line as proof that a text holds a secret', () => {
    const secrets = secretsOf('apiVersion: v1\ntoken: 0123456789abcdefghijklmn\n');
    expect(holdsSecret('apiVersion: v1\nkind: Pod', secrets)).toBe(false);
    expect(holdsSecret('  token: 0123456789abcdefghijklmn', secrets)).toBe(true);
  });

  test('unseals a line, and a traced value', () => {
    const secrets = secretsOf("first line\nsecond's line");
    const original = "2: second's line, + true 'second'\\''s line'";
    const { text, spans } = stored(seal(original, secrets));
    expect([text, unseal(text, spans, secrets)]).toEqual([`2: ${MASK}, + true '${MASK}'`, original]);
  });

  test('leaves no secret, and unseals to the same text', () => {
    fc.assert(
      fc.property(cases, ({ secrets, text, other }) => {
        const original = text + MASK + other;
        const sealed = stored(seal(original, secrets));
        for (const value of secrets.values()) expect(sealed.text).not.toContain(value);
        expect(unseal(sealed.text, sealed.spans, secrets)).toBe(original);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test('gives no secret for text that only looks like a mask or a span', () => {
    const forged = `${MASK} ${JSON.stringify(seal('hunter2', secretsOf('hunter2')))}`;
    const { text, spans } = seal(`${forged} hunter2`, secretsOf('hunter2'));
    expect(unseal(text, spans, secretsOf('rotated'))).toBe(`${forged} rotated`);
  });

  test('keeps a secret masked when it is no longer known', () => {
    const { text, spans } = seal('one two onetwo', mapOf({ A: 'one', B: 'two', C: 'netw' }));
    expect(unseal(text, spans, mapOf({ B: 'two' }))).toBe(`${MASK} two ${MASK}`);
  });
});

describe('sealJson', () => {
  const secrets = secretsOf('alpha', 'beta', '482913', '1');

  test('seals strings, keys and numbers, and keeps keys apart', () => {
    const value = JSON.parse('{"alpha":["x beta"],"beta":{"pin":482913},"*******":1,"__proto__":"alpha"}');
    const sealed = stored(sealJson(value, secrets));
    expect(JSON.stringify(sealed)).not.toMatch(/alpha|beta|482913/);
    expect(Object.keys(sealed.value as object)).toHaveLength(4);
    expect(JSON.stringify(unsealJson(sealed.value, sealed.marks, secrets))).toBe(JSON.stringify(value));
    expect(unsealJson(sealed.value, sealed.marks, new Map())).toEqual(sealed.value);
  });

  test('leaves a small number alone', () => {
    expect(sealJson({ exitCode: 1 }, secrets)).toEqual({ value: { exitCode: 1 }, marks: [] });
  });

  test('unseals to the same value', () => {
    fc.assert(
      fc.property(cases, fc.jsonValue({ maxDepth: 2 }), ({ secrets, text, other }, extra) => {
        const value: Json = stored({ [text]: [other, { [other]: text }], [other]: extra as Json, [MASK]: text });
        const sealed = stored(sealJson(value, secrets));
        expect(unsealJson(sealed.value, sealed.marks, secrets)).toEqual(value);
      }),
      { seed: 2, numRuns: 300 },
    );
  });
});

describe('StreamMasker', () => {
  const feed = (masker: StreamMasker, ...chunks: string[]) =>
    [...chunks.map((chunk) => masker.push(Buffer.from(chunk))), masker.flush()].map((out) =>
      Buffer.from(out).toString(),
    );

  test('holds back only what could begin a secret', () => {
    expect(feed(new StreamMasker(secretsOf('secret')), 'no line end', ' sec', 'ond sec', 'ret', ' se')).toEqual([
      'no line end',
      ' ',
      'second ',
      MASK,
      ' ',
      'se',
    ]);
  });

  test('passes on bytes that are not text', () => {
    const masker = new StreamMasker(secretsOf('a'));
    expect([...masker.push(Uint8Array.of(0xff, 0, 0x61, 0xc3))]).toEqual([0xff, 0, ...Buffer.from(MASK), 0xc3]);
  });

  test('masks as maskText does, however the bytes are cut', () => {
    fc.assert(
      fc.property(cases, fc.array(fc.nat(6)), ({ secrets, text }, sizes) => {
        const masker = new StreamMasker(secrets);
        const bytes = Buffer.from(text);
        let offset = 0;
        const out = [...sizes, bytes.length].map((size) => {
          offset += size;
          return masker.push(bytes.subarray(offset - size, offset));
        });
        expect(Buffer.concat([...out, masker.flush()]).toString()).toBe(maskText(text, secrets));
      }),
      { seed: 3, numRuns: 2000 },
    );
  });
});
