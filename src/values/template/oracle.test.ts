import { parse as renderWithGo } from '@evertdespiegeleer/go-template';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { renderTemplate } from './render.ts';

// The oracle reads every number in its data as a float, so the data holds no whole numbers.
const data = { s: 'hé <a&"b">', e: '', f: 2.5, t: true, u: null, l: ['x', null, [0.5]], m: { b: 'B', a: { c: 'C' } } };

async function expectAgreement(text: string) {
  const ours = async () => renderTemplate(text, data);
  expect(await ours().catch(() => 'fails'), text).toBe(await renderWithGo(text, data).catch(() => 'fails'));
}

describe("agrees with Go's text/template", () => {
  it.each([
    '{{ . }} {{ .m.a.c }} {{ $.u }} {{ (.m).b }}',
    ' a {{- 1 -}} b {{-2}} {{- /* c */ -}} d {{/* }} */}}',
    '{{ 0x1F }} {{ 017 }} {{ 0b11 }} {{ 1_000 }} {{ 1e3 }} {{ 1e6 }} {{ .5 }} {{ 1e-5 }} {{ -0.0 }}',
    `{{ 'a' }} {{ '\\n' }} {{ '\\xff' }} {{ "\\u00e9\\xc3\\xa9\\101\\t}}" }} {{ \`a\\n\r\nb\` }}`,
    '{{ range $k, $v := .m }}{{ $k }}={{ $v }};{{ end }}{{ range .u }}a{{ else }}b{{ end }}',
    '{{ range $i, $_ := .l }}{{ if eq $i 0 }}{{ continue }}{{ else if eq $i 2 }}{{ break }}{{ end }}{{ . }}{{ end }}',
    '{{ $x := 1 }}{{ if $x := 2 }}{{ $x = 3 }}{{ end }}{{ $x }}{{ with .t }}{{ $x = . }}{{ end }}{{ $x }}',
    '{{ template "b" .m }}{{ define "b" }}{{ $.b }}{{ end }}{{ block "c" .f }}[{{ . }}]{{ end }}',
    '{{ len .s }} {{ index .s 1 }} {{ index .m "a" "c" }} {{ index .m "none" }} {{ slice .s 1 3 }} {{ slice .l 1 }}',
    '{{ print 1 2 "a" 3 nil }} {{ println 1 "a" }} {{ html .s }} {{ js .s }} {{ urlquery .s }}',
    '{{ eq 1 2 1 }} {{ ne .u nil }} {{ lt "\\uffff" "😀" }} {{ not .e }} {{ and 1 .e }} {{ or .e .l }}',
    '{{ printf "%[2]d %[1]d %*d" 4 5 6 }} {{ printf "%d" }} {{ printf "%d" "a" 1 }} {{ printf "%T %#v 1%" .f .l }}',
  ])('%s', async (text) => {
    expect(renderTemplate(text, data)).toBe(await renderWithGo(text, data));
  });

  it('on printf directives', async () => {
    const number = fc.oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.integer({ min: -999, max: 999 }).map((n) => n / 8),
    );
    const verbAndValue = fc.oneof(
      fc.tuple(
        fc.constantFrom(...'veEfgG'),
        number.map((value) => value.toExponential()),
      ),
      fc.tuple(fc.constantFrom(...'vdxXobcqU'), fc.integer({ min: -300, max: 300 }).map(String)),
      fc.tuple(fc.constantFrom(...'vsqx'), fc.constantFrom('.s', '.e', '.m', '"\\x00\\n"')),
    );
    const flags = fc.constantFrom('', '+', '-', '0', ' ', '+0');
    const size = fc.constantFrom('', '9', '.0', '.2', '12.4');
    await fc.assert(
      fc.asyncProperty(flags, size, verbAndValue, (flag, width, [verb, value]) =>
        expectAgreement(`{{ printf "%${flag}${width}${verb}" ${value} }}`),
      ),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('on indexing nothing', () => expectAgreement('{{ index .u }}'));

  it('on pipelines', async () => {
    const operand = fc.constantFrom('.s', '.e', '.t', '.l', '.m', '"a"', '0', '1', '(len .l)', '(not .e)');
    const name = fc.constantFrom('and', 'or', 'not', 'lt', 'ge', 'len', 'index', 'print', 'html', 'urlquery');
    const command = fc.tuple(name, fc.array(operand, { maxLength: 2 })).map((words) => words.flat().join(' '));
    await fc.assert(
      fc.asyncProperty(operand, fc.array(command, { maxLength: 2 }), (first, rest) =>
        expectAgreement(`{{ ${[first, ...rest].join(' | ')} }}`),
      ),
      { seed: 1, numRuns: 1000 },
    );
  });
});
