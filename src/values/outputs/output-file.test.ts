import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Failure } from '../failure.ts';
import { parseOutputFile } from './output-file.ts';

const a = [{ name: 'a', type: 'string' }] as const;

test.each([
  ['a= b=c<<d \n', ' b=c<<d '],
  ['a=', ''],
  ['\uFEFFa=b\r\n', 'b'],
  ['a<<END\r\nx=1\r\rEND \r\nEND', 'x=1\n\nEND '],
  ['a<<END\nEND\n', ''],
])('reads %j', (content, value) => {
  expect(parseOutputFile(content, a)).toEqual(new Map([['a', value]]));
});

test.each([
  [null, 'not valid UTF-8'],
  ['a=1\n\n', 'empty line at line 2'],
  ['a', 'invalid step output record'],
  ['=1', 'missing output name'],
  ['a<<1=x\n', 'invalid multiline delimiter'],
  ['a<<END\nx\n', 'unclosed multiline output'],
  ['constructor=1', 'undeclared step output "constructor"'],
  ['a=1\na=1', 'duplicate step output "a"'],
  ['', 'declared step output "a" was not emitted'],
])('refuses %j', (content, cause) => {
  expect(() => parseOutputFile(content, a)).toThrow(new RegExp(`^failed to parse DAGU_OUTPUT_FILE: .*${cause}`));
});

test('checks a json output, and keeps it as written', () => {
  const json = [{ name: 'a', type: 'json' }] as const;
  expect(parseOutputFile('a={"z": 1.0, "a": 2}', json).get('a')).toBe('{"z": 1.0, "a": 2}');
  expect(() => parseOutputFile('a={', json)).toThrow('is not valid JSON');
});

test('any content gives the declared outputs or a Failure', () => {
  const piece = fc.oneof(
    fc.constantFrom('a', 'a=', 'a<<E\n', '=', '<<', 'E', '\nE', '\n', '\r'),
    fc.string({ maxLength: 2 }),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      try {
        return [...parseOutputFile(pieces.join(''), a).keys()].join() === 'a';
      } catch (error) {
        return error instanceof Failure;
      }
    }),
    { seed: 6, numRuns: 3000 },
  );
});
