import { describe, expect, it } from 'vitest';
import { Failure } from '../failure.ts';
import { checkTemplate, renderTemplate } from './render.ts';

const data = { name: 'Zoë', n: 3, price: 5, nothing: null, list: ['a', 'b', 'c'], map: { b: 2, a: 1 } };

describe('rendering', () => {
  it.each([
    ['${HOME} `date` <{{ .name }}>', '${HOME} `date` <Zoë>'],
    ['a \r\n{{- .n -}}\r\n b\r\n', 'a3b\r\n'],
    ['{{ .nothing }} {{ .list }} {{ .map }}', '<no value> [a b c] map[a:1 b:2]'],
    ['{{ eq .n 3 }} {{ lt .n 3.5 }} {{ printf "%d %.2f" .n .price }}', 'true true 3 5.00'],
    ['{{ range 3 }}{{ . }}{{ end }}{{ range $i := 0 }}x{{ else }}none{{ end }}', '012none'],
    ['{{ with .nothing }}a{{ else with .name }}{{ . }}{{ end }}', 'Zoë'],
    ['{{ or .name (fail "evaluated") }} {{ and 0 .missing }}', 'Zoë 0'],
    ['{{ get . "missing" | default "x" }}', 'x'],
    ['{{ 9007199254740993 | add 1 }}', '9007199254740994'],
    [`{{ if false }}${'{{ else if false }}'.repeat(2000)}{{ else }}last{{ end }}`, 'last'],
  ])('case %#', (text, expected) => {
    expect(renderTemplate(text, data)).toBe(expected);
  });

  it('sees own keys only, whatever their names', () => {
    for (const key of ['constructor', '__proto__', 'toString', 'size']) {
      expect(() => renderTemplate(`{{ .${key} }}`, {})).toThrow('map has no entry for key');
      expect(renderTemplate(`{{ .${key} }} {{ toJson . }}`, JSON.parse(`{"${key}": 1}`))).toBe(`1 {"${key}":1}`);
    }
    expect(checkTemplate('{{ constructor }}')).toContain('not defined');
    expect(() => renderTemplate('{{ .list.length }}', data)).toThrow("can't evaluate field length");
  });

  it("leaves the caller's data alone", () => {
    const given = { map: { a: 1 } };
    expect(renderTemplate('{{ $_ := set .map "a" 2 }}{{ .map.a }}', given)).toBe('2');
    expect(given).toEqual({ map: { a: 1 } });
  });
});

describe('parse errors', () => {
  it.each([
    ['{{ .a', 'line 1: unclosed action'],
    ['\n\n{{ nope }}', 'line 3: function "nope" not defined'],
    ['{{ name }}', '"name" is a with.data key and needs a leading dot'],
    ['{{ if 1 }}\n', 'line 1: unexpected EOF: {{if}} has no {{end}}'],
    ['{{ end }}', 'unexpected {{end}}'],
    ['{{ else }}', 'unexpected {{else}}'],
    ['{{ if 1 }}{{ else }}{{ else }}{{ end }}', 'unexpected else in if'],
    ['{{ }}', 'missing value for command'],
    ['{{ $x }}', 'undefined variable "$x"'],
    ['{{ if 1 }}{{ $x := 1 }}{{ end }}{{ $x }}', 'undefined variable "$x"'],
    ['{{ $a, $b := 1 }}', 'too many declarations'],
    ['{{ break }}', '{{break}} outside {{range}}'],
    ['{{ .a-b }}', 'index . "a-b"'],
    ['{{ "a }}', 'unterminated quoted string'],
    ['{{ "\\d" }}', 'invalid escape \\d'],
    ["{{ 'ab' }}", 'malformed character constant'],
    ['{{ 9223372036854775808 }}', 'illegal number syntax'],
    ['{{ (1 }}', 'unclosed left paren'],
    ['{{ 1 | 2 }}', 'non executable command in pipeline stage 2'],
    ['{{/* a', 'unclosed comment'],
    ['{{/* a */ 1 }}', 'comment ends before closing delimiter'],
    ['{{ define "a" }}1{{ end }}{{ define "a" }}2{{ end }}', 'multiple definition of template "a"'],
  ])('%j', (text, message) => {
    const problem = checkTemplate(text, { dataKeys: ['name'] });
    expect(problem).toMatch(/^template: parse error: line \d+: /);
    expect(problem).toContain(message);
    expect(() => renderTemplate(text, data, { dataKeys: ['name'] })).toThrow(new Failure(problem));
  });
});

describe('execution errors', () => {
  it.each([
    ['\n{{ .map.c }}', 'template: execution error: line 2: at <.map.c>: map has no entry for key "c"'],
    ['{{ .missing | default "x" }}', 'map has no entry for key "missing"'],
    ['{{ .nothing.a }}', 'nil data; no entry for key "a"'],
    ['{{ .name 1 }}', "can't give argument to non-function"],
    ['{{ range .name }}{{ end }}', "range can't iterate over a string"],
    ['{{ template "none" }}', 'template "none" not defined'],
    ['{{ $x = 1 }}', 'undefined variable "$x"'],
    ['{{ upper .n }}', 'error calling upper: wrong type for value; expected string; got int'],
    ['{{ upper }}', 'wrong number of args: want 1 got 0'],
    ['{{ eq .n "3" }}', 'incompatible types for comparison: int and string'],
    ['{{ index .list 3 }}', 'index out of range: 3'],
  ])('%j', (text, message) => {
    expect(checkTemplate(text)).toBeUndefined();
    expect(() => renderTemplate(text, data)).toThrow(message);
  });
});

describe('limits', () => {
  const doubled = '{{ $l := list 1 }}{{ range 90 }}{{ $l = list $l $l }}{{ end }}';

  it.each([
    [`{{ ${'('.repeat(20_000)}1 }}`, '500 levels'],
    ['{{ if 1 }}'.repeat(20_000), '500 levels'],
    [
      '{{ define "a" }}{{ range 1 }}{{ (print (1)) }}{{ template "a" }}{{ end }}{{ end }}{{ template "a" }}',
      '500 levels',
    ],
    ['{{ $d := dict }}{{ set $d "self" $d }}', '500 levels'],
    ['{{ print (repeat 9000 "[") (repeat 9000 "]") | fromJson }}', '500 levels'],
    ['{{ range 9000000000000 }}{{ end }}', '10000000 steps'],
    ['{{ until 9000000000000 }}', '10000000 steps'],
    [`${doubled}{{ deepEqual $l $l }}`, '10000000 steps'],
    ['{{ $l := list 1 }}{{ range 90 }}{{ $l = concat $l $l }}{{ end }}', '10000000 steps'],
    [`{{ range 100000 }}${'x'.repeat(1000)}{{ end }}`, '32000000 characters'],
    ['{{ repeat 9000000000000 "x" }}', '32000000 characters'],
    ['{{ $s := "x" }}{{ range 90 }}{{ $s = print $s $s }}{{ end }}', '10000000 steps'],
    ['{{ $s := repeat 100000 "x" }}{{ replace "x" $s $s }}', '32000000 characters'],
    ['{{ printf (repeat 1000 "%1000000[1]d") 1 }}', '32000000 characters'],
  ])('case %#', (text, limit) => {
    expect(() => renderTemplate(text, data)).toThrow(`over the limit of ${limit}`);
  });

  it('leave room for a table of 100,000 rows', () => {
    const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, name: 'row' }));
    const text = renderTemplate(
      '{{ range $i, $_ := .rows }}{{ (index $.rows $i).id }},{{ .name | upper }}\n{{ end }}',
      { rows },
    );
    expect(text).toBe(rows.map(({ id }) => `${id},ROW\n`).join(''));
  });
});
