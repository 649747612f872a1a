import type { Lesson } from '../../run/lessons/lessons.ts';
import type { DecideRequest } from '../../services/runs/decide.ts';
import { resolveRunName } from '../../services/runs/read-runs.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import type { FormAnswer } from '../../workflow/forms/answer.ts';
import { parseStrictObject } from '../../workflow/forms/strict-json.ts';
import { decideAndReport } from '../decision.ts';
import type { Run } from '../parse/command-spec.ts';
import type { Flags } from '../parse/flags.ts';

export function deciding(on: DecideRequest['on'], verb: DecideRequest['verb']): Run {
  return async (call): Promise<void> => {
    const { flags, target, actor } = call;
    const id = flags.required('run-id');
    const answer = answerOf(flags);
    const engine = await call.openEngine();
    const request: DecideRequest = {
      on,
      verb,
      actor,
      run: { name: await resolveRunName(engine, target, id), id, childId: flags.text('sub-run-id') },
      step: flags.required('step'),
      answer,
      expected: { iteration: flags.count('expected-iteration'), round: flags.count('expected-round') },
      reason: flags.verbatim('reason'),
      candidate: flags.count('candidate'),
      fromRound: flags.count('from-round'),
      remember: lessonsOf(flags),
    };
    await decideAndReport(engine, request);
  };
}

function lessonsOf(flags: Flags): Lesson[] {
  if (flags.has('remember-for') && !flags.has('remember')) throw new Failure('--remember-for needs --remember');
  return flags.all('remember').map((text) => ({ text, paths: flags.all('remember-for') }));
}

function answerOf(flags: Flags): FormAnswer {
  const json = flags.verbatim('inputs-json');
  if (json === undefined) return { pairs: flags.pairs('input') };
  if (flags.has('input')) throw new Failure('--input and --inputs-json cannot be used together');
  try {
    return { json: parseStrictObject(json) };
  } catch (error) {
    throw new Failure(`invalid --inputs-json JSON value: ${messageOf(error)}`);
  }
}
