import { matchesExpected, resolveExpected } from '../../values/expected.ts';
import { AS_COMPARED, resolveText } from '../../values/resolve.ts';
import type { RouterBody } from '../../workflow/step.ts';
import type { StepAttempt } from '../context/step-attempt.ts';
import type { BodyResult } from './body.ts';

/** Records the value, which each target then matches against its own patterns. */
export async function route({ value, routes }: RouterBody, { context, streams }: StepAttempt): Promise<BodyResult> {
  const routed = await resolveText(value, context.scope, AS_COMPARED);
  const lines = routes.map(({ pattern, targets }) => `  ${pattern} -> [${targets.join(' ')}]\n`);
  streams.write('stdout', `Router evaluating: ${routed}\n${lines.join('')}`);
  // A value that a route cannot be compared with fails here, before any target has run.
  for (const { pattern } of routes) matchesExpected(routed, await resolveExpected(pattern, context.scope));
  return { routed };
}
