import { scan, type Token } from '../../values/scan.ts';
import type { Variables } from '../../values/scope.ts';
import { LIMITS, limitMessage } from '../limits.ts';
import type { Field } from '../source/field.ts';
import { envEntries } from '../steps/env.ts';
import { everyStep, type LoadedDocument } from './load-document.ts';

type Lengths = ReadonlyMap<string, number>;

/** Rejects `env` entries that reference each other and grow past the limit, as far as is known before a run. */
export function checkEnvExpansion(document: LoadedDocument): void {
  const { consts } = document.workflow;
  const ofRoot = expandedLengths(document.context.root, new Map(), consts);
  for (const { field } of everyStep(document)) expandedLengths(field, ofRoot, consts);
}

function expandedLengths(owner: Field, around: Lengths, consts: Variables): Lengths {
  const lengths = new Map<string, number>();
  const insertedBy = (token: Token): number | undefined => {
    const [space, name = ''] = token.kind === 'scoped' ? token.path : ['env', wholeVariable(token)];
    if (token.escaped) return undefined;
    if (space === 'consts') return consts.get(name)?.length;
    return space === 'env' ? (lengths.get(name) ?? around.get(name)) : undefined;
  };
  let total = 0;
  for (const { name, value, field } of envEntries(owner.get('env'))) {
    let length = value.length;
    for (const token of scan(value)) {
      const written = token.end - token.start;
      length += (insertedBy(token) ?? written) - written;
    }
    lengths.set(name, length);
    total += length;
    if (total > LIMITS['env expansion'].max) field.report.refuse(field.problem(limitMessage('env expansion')));
  }
  return lengths;
}

function wholeVariable(token: Token): string | undefined {
  return token.kind === 'variable' && !token.singleQuoted && !token.selector ? token.name : undefined;
}
