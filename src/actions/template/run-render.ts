import { dirname } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import { Failure } from '../../values/failure.ts';
import { renderTemplate } from '../../values/template/render.ts';
import type { Attempt } from '../action.ts';
import { resolvePath } from '../paths.ts';
import { writeAtomically } from '../write-atomically.ts';
import type { RenderInputs } from './template-render.ts';

export async function runRender(inputs: RenderInputs, attempt: Attempt): Promise<void> {
  const { data = {}, output } = inputs;
  const rendered = renderTemplate(sourceOf(inputs, attempt), data, {
    dataKeys: Object.keys(data),
  });
  if (output === undefined) return attempt.stdout(rendered);
  const path = resolvePath(output, attempt);
  makeDirs(dirname(path));
  await writeAtomically(path, rendered, { signal: attempt.signal });
}

function sourceOf({ template = '', template_ref: referenced }: RenderInputs, { step }: Attempt): string {
  if (referenced === undefined) return template;
  // A reference with no value stays as written, and would be rendered as if it were the template.
  if (step.body.kind === 'action' && step.body.inputs.template_ref === referenced) {
    throw new Failure(`template.render: with.template_ref is ${referenced}, which has no value`);
  }
  return referenced;
}
