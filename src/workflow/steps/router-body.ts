import type { Field } from '../source/field.ts';
import type { RouterBody } from '../step.ts';
import { checkPattern } from './conditions.ts';
import type { LoadContext } from './load-context.ts';

export function loadRouterBody(step: Field, inputs: Field, { type, handlerKind, isVisible }: LoadContext): RouterBody {
  if (!isVisible && handlerKind) step.error(`router.route cannot be used in handler_on.${handlerKind}`);
  else if (!isVisible && type !== 'graph') step.error(`router steps require type 'graph', not '${type}'`);
  const routes = inputs
    .at('routes')
    .entries()
    .map(([pattern, targets]) => {
      if (pattern.trim() === '') targets.error('route pattern cannot be empty');
      else checkPattern(pattern, targets);
      if (targets.items().length === 0) targets.error(`route "${pattern}" has no targets`);
      for (const target of targets.items()) {
        if (target.text.trim() === '') target.error(`route "${pattern}" has empty target`);
      }
      return { pattern, targets: targets.texts().map((target) => target.trim()) };
    });
  routes.sort((a, b) => rank(a.pattern) - rank(b.pattern) || (a.pattern < b.pattern ? -1 : 1));
  return { kind: 'router', value: inputs.at('value').text, routes };
}

function rank(pattern: string): number {
  if (pattern === 're:.*') return 2;
  return pattern.startsWith('re:') ? 1 : 0;
}
