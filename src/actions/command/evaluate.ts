import { Failure } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import { splitSubstitutions } from '../../values/substitution.ts';
import { excerpt } from './excerpt.ts';
import { checkLaunch } from './launch-builder.ts';
import { type CommandPlace, type ProbePlace, withScope } from './place.ts';

const LIMIT_SECONDS = 2;

/** Resolves an `eval`. Commands are found in the text as written, so no value can add one. */
export async function evaluateText(text: string, place: ProbePlace): Promise<string> {
  let result = '';
  for (const part of splitSubstitutions(text)) {
    result +=
      'command' in part
        ? await substitute(part.command, place)
        : await resolveText(part.text, place.scope, { host: place.hostVariables });
  }
  return result;
}

async function substitute(command: string, place: ProbePlace): Promise<string> {
  const launch = await checkLaunch(command, place.step, seeingHost(place));
  const result = await place.probe(launch, { captures: true, timeoutMs: LIMIT_SECONDS * 1000 });
  const failed = `failed to execute command "${excerpt(command)}"`;
  if (result.ending === 'timed-out') throw new Failure(`${failed}: timed out after ${LIMIT_SECONDS}s`);
  if (result.error !== undefined) throw new Failure(`${failed}: ${result.error}`);
  if (result.overflowed) throw new Failure(`${failed}: its output exceeded maximum size limit`);
  return (result.stdout ?? '').trim();
}

function seeingHost(place: ProbePlace): CommandPlace {
  const inherited = new Map([...place.hostVariables, ...place.scope.inherited]);
  return withScope(place, { ...place.scope, inherited }, (text) => place.mask(text));
}
