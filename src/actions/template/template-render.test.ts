import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { JsonObject } from '../../values/json.ts';
import type { Step } from '../../workflow/step.ts';
import { failureOf, loadAction, testAttempt } from '../attempt.fixture.ts';
import { templateRender } from './template-render.ts';

function referringAttempt() {
  const body = { kind: 'action', action: 'template.render', inputs: { template_ref: '${env.BODY}' } };
  return testAttempt({ step: { name: 'step', body } as unknown as Step });
}

describe('template.render', () => {
  it.each<[JsonObject, string]>([
    [{}, 'requires exactly one of with.template or with.template_ref'],
    [{ template: 'a', template_ref: '${env.A}' }, 'requires exactly one of'],
    ...['', 'text', '$BODY', '${BODY}', ' ${env.A}', '${env.A}${env.B}', '\\${env.A}'].map(
      (text): [JsonObject, string] => [{ template_ref: text }, 'must be one complete scoped value reference'],
    ),
    [{ template: '{{ if }}' }, 'with.template: template: parse error'],
    [{ template: '{{ who }}', data: { who: 1 } }, 'is a with.data key and needs a leading dot'],
    [{ template: 'a', data: [] }, 'must be an object'],
    [{ template: 'a', extra: 1 }, 'unsupported field "extra"'],
  ])('refuses %j at load', (written, message) => {
    expect(loadAction(templateRender, written).errors).toEqual([expect.stringContaining(message)]);
  });

  it.each(['${env.A}', '${params.a}', '${steps.a.outputs.b}'])('accepts %s, and has it resolved', (reference) => {
    expect(loadAction(templateRender, { template_ref: reference }).errors).toEqual([]);
    expect(templateRender.literalInputs?.({ template_ref: reference })).toEqual(['template']);
  });

  it('writes to stdout, adding nothing', async () => {
    const attempt = testAttempt();
    await templateRender.run(
      { template: '{{ .a }} {{ sha256sum "abc" | trunc 8 }} {{ sha1sum "abc" | trunc 8 }}', data: { a: '{{ .b }}' } },
      attempt,
    );
    expect(attempt.out()).toBe('{{ .b }} ba7816bf a9993e36');
  });

  it("renders a reference's value, and fails when there is none", async () => {
    const attempt = referringAttempt();
    await templateRender.run({ template_ref: '${env.SECRET} {{ .a }}', data: { a: 1 } }, attempt);
    expect(attempt.out()).toBe('${env.SECRET} 1');
    expect(await failureOf(templateRender.run({ template_ref: '${env.BODY}' }, attempt))).toContain(
      '${env.BODY}, which has no value',
    );
    expect(await failureOf(templateRender.run({ template_ref: '{{ (' }, attempt))).toContain('template: parse error');
  });

  it('replaces a private file, and keeps it when rendering fails', async () => {
    const attempt = testAttempt();
    const path = join(attempt.cwd, 'new/dir/out.txt');
    await templateRender.run({ template: 'first', output: 'new/dir/out.txt' }, attempt);
    await templateRender.run({ template: 'second', output: path }, attempt);
    for (const output of [path, 'other/out.txt', null]) {
      const run = templateRender.run({ template: 'third {{ .missing }}', output }, attempt);
      expect(await failureOf(run)).toContain('map has no entry for key');
    }
    expect(readFileSync(path, 'utf8')).toBe('second');
    expect(statSync(path).mode & 0o777).toBe(0o600);
    expect([readdirSync(attempt.cwd), attempt.out()]).toEqual([['new'], '']);
  });
});
