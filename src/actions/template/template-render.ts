import { isObject, type JsonObject } from '../../values/json.ts';
import { findReferences } from '../../values/references.ts';
import { checkTemplate } from '../../values/template/render.ts';
import type { SourceLocation } from '../../workflow/problem.ts';
import { defineAction } from '../define-action.ts';
import { type Inputs, nonEmpty, object, text } from '../inputs.ts';

const inputs = {
  template: text('The template. References in it are plain text.'),
  template_ref: text('One reference, such as ${env.BODY}, whose value is the template.'),
  data: object('What the template reads as its dot.'),
  output: nonEmpty('A file to write in place of stdout.'),
};

export type RenderInputs = Inputs<typeof inputs>;

export const templateRender = defineAction({
  name: 'template.render',
  description: 'Renders a Go text template to stdout or to a file.',
  inputs,
  replayable: true,
  // `template_ref` is resolved like any other input, which is once: inserted text is never scanned again.
  literalInputs: () => ['template'],
  check: (written, { location }) => checkSource(written, location),
  run: async (given, attempt) => (await import('./run-render.ts')).runRender(given, attempt),
});

function checkSource({ template, template_ref: reference, data }: JsonObject, location: SourceLocation): void {
  if ((template == null || template === '') === (reference == null)) {
    location.error('template.render requires exactly one of with.template or with.template_ref');
  }
  if (typeof reference === 'string' && findReferences(reference)[0]?.text !== reference) {
    location
      .at('template_ref')
      .error('with.template_ref must be one complete scoped value reference, such as ${env.BODY}');
  }
  if (typeof template === 'string') {
    const problem = checkTemplate(template, { dataKeys: isObject(data) ? Object.keys(data) : [] });
    if (problem !== undefined) location.at('template').error(problem);
  }
}
