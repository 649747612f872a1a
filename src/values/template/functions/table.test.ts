import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { checkTemplate, renderTemplate } from '../render.ts';
import { functionsOf } from './table.ts';

const data = { list: ['b', 'a', 'b', ''], map: { z: '<1>', a: { deep: [1, null] } }, lines: 'one\ntwo' };

describe('functions', () => {
  it.each([
    ['"a,b" | split "," | join "+"', 'a+b'],
    ['list (count .list) (count .map) (count "é")', '[4 2 2]'],
    ['list (2 | add 3) ("010" | add 1)', '[5 11]'],
    ['list (empty "") (empty 0) (empty (list)) (empty nil) (empty "0")', '[true true true true false]'],
    ['list (default 1 0) (default 1 "x") (coalesce "" nil 2) (ternary 1 2 false)', '[1 x 2 2]'],
    ['list (all 1 "") (any 1 "")', '[false true]'],
    ['list (upper "straße é") (lower "ÀB") (title "it is é_a-b")', '[STRAßE É àb It Is É_a-B]'],
    ['list (trim " \\ta b\\n") (trimAll "$-" "$-a$") (trimPrefix "a" "aab") (trimSuffix "b" "abb")', '[a b a ab ab]'],
    ['list (contains "b" "abc") (hasPrefix "b" "abc") (hasSuffix "c" "abc")', '[true false true]'],
    ['list (trunc 2 "abc") (trunc -2 "abc") (trunc 9 "abc") (trunc 2 "aé") (substr 1 -1 "abc")', '[ab bc abc a bc]'],
    ['list (replace "a" "$&" "banana") (replace "" "-" "ab") (repeat 2 "ab")', '[b$&n$&n$& -a-b- abab]'],
    ['print (indent 1 .lines) (nindent 2 "x")', ' one\n two\n  x'],
    ['list (quote .lines 1 nil) (squote "a") (cat "a" nil 1) (plural "is" "are" 2)', `["one\\ntwo" "1" 'a' a 1 are]`],
    ['list (splitList "" "a😀") (splitn "," 2 "a,b,c") (toStrings (list 1 nil))', '[[a 😀] map[_0:a _1:b,c] [1]]'],
    ['list (sub 5 "2") (mul 2 3 4) (div -7 2) (mod 7 2) (add1 1) (max 1 3) (min 1 3)', '[3 24 -3 1 2 3 1]'],
    ['list (int 2.9) (int "x") (atoi "12") (float64 "1.5") (toDecimal "0777")', '[2 0 12 1.5 511]'],
    ['list (ceil 1.1) (floor 1.9) (round 1.256 2) (maxf 1 1.5) (minf 1 1.5)', '[2 1 1.26 1.5 1]'],
    ['list (until 3) (untilStep 6 0 -2) (seq 3) (seq 2 0) (seq 0 2 5)', '[[0 1 2] [6 4 2] 1 2 3 2 1 0 0 2 4]'],
    ['list (first .list) (last (list)) (rest (list 1 2)) (initial (list 1 2))', '[b <nil> [2] [1]]'],
    ['list (.list | compact | uniq) (.list | compact | sortAlpha) (reverse (list 1 2))', '[[b a] [a b b] [2 1]]'],
    ['list (append (list 1) 2) (prepend (list 1) 2) (concat (list 1) (list (list 2)))', '[[1 2] [2 1] [1 [2]]]'],
    [
      'list (has "a" .list) (has 1 (list "1")) (without (list 1 2) 1) (chunk 2 (until 3))',
      '[true false [2] [[0 1] [2]]]',
    ],
    [
      'list (keys .map) (hasKey .map "q") (values (dict "b" 1 "a")) (pluck "z" .map (dict))',
      '[[a z] false [ 1] [<1>]]',
    ],
    ['list (pick .map "z" "q") (omit .map "a") (unset (dict "a" 1) "a")', '[map[z:<1>] map[z:<1>] map[]]'],
    ['list (dig "a" "deep" 0 .map) (dig "x" "y" "none" .map)', '[[1 <nil>] none]'],
    ['toJson .map', '{"a":{"deep":[1,null]},"z":"\\u003c1\\u003e"}'],
    ['toRawJson .map.z', '"<1>"'],
    ['toPrettyJson (dict "a" (list 1) "b" (dict))', '{\n  "a": [\n    1\n  ],\n  "b": {}\n}'],
    ['list (fromJson `{"n": 1000000}`).n (fromJson "{")', '[1000000 <nil>]'],
    ['list (b64enc "é!?a") (b64dec "w6khP2E=") (b32enc "foob") (b32dec "MZXW6YQ=")', '[w6khP2E= é!?a MZXW6YQ= foob]'],
    ['adler32sum "Wikipedia"', '300286872'],
    ['list (regexMatch `^\\d+$` "12") (regexFind `\\d+` "a12b3") (regexFindAll `\\d` "123" 2)', '[true 12 [1 2]]'],
    ['regexReplaceAll `(?P<key>\\w)=(\\w)` "a=1 b=2" "${2}$$$key$1x"', '1$a 2$b'],
    ['list (regexReplaceAll "a*" "baac😀" "-") (regexReplaceAllLiteral "a" "ab" "$0")', '[-b-c-😀- $0b]'],
    ['list (regexSplit ",+" "a,,b,c" -1) (regexSplit "," "a,b,c" 2) (regexQuoteMeta "a.b")', '[[a b c] [a b,c] a\\.b]'],
    ['list (base "a/b.c/") (dir "a/b") (ext "a.b/c.d") (clean "/../a/./b/../c") (isAbs "a")', '[b.c a .d /a/c false]'],
    ['list (kindOf .list) (kindIs "map" .map) (typeOf 1.5) (deepEqual (list 1) (list 1))', '[slice true float64 true]'],
  ])('%s', (pipeline, expected) => {
    expect(renderTemplate(`{{ ${pipeline} }}`, data)).toBe(expected);
  });

  it.each([
    ['fail "no rows"', 'error calling fail: no rows'],
    ['div 1 0', 'divide by zero'],
    ['"x" | add 1', 'expected int; got string'],
    ['count 1', 'has no length'],
    ['mustFromJson "{"', 'invalid JSON'],
    ['b64dec "a!=="', 'illegal base64 data'],
    ['regexMatch "(" ""', 'error parsing regexp'],
  ])('%s fails', (pipeline, message) => {
    expect(() => renderTemplate(`{{ ${pipeline} }}`, data)).toThrow(message);
  });

  it.each(['env', 'expandenv', 'getHostByName', 'now', 'date', 'randInt', 'uuidv4', 'genPrivateKey'])(
    'has no %s',
    (name) => {
      expect(checkTemplate(`{{ ${name} }}`)).toContain('not defined');
      expect(checkTemplate(`{{ ${name} }}`, { dialect: 'custom-action' })).toContain('not defined');
    },
  );

  it("gives custom actions json, and Sprig's split", () => {
    expect(renderTemplate('{{ split "," "a,b" | json }}', {}, { dialect: 'custom-action' })).toBe(
      '{"_0":"a","_1":"b"}',
    );
  });

  it('are all in the manual', () => {
    const words = new Set(readFileSync('docs/reference/templates.md', 'utf8').split(/\W+/));
    const names = [...functionsOf('render').keys(), ...functionsOf('custom-action').keys()];
    expect(names.filter((name) => !name.startsWith('must') && !words.has(name))).toEqual([]);
  });
});
