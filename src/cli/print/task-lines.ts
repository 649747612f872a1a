import type { RoundView, StepView } from '../../run/views/run-view.ts';
import { textOf } from '../../values/json.ts';
import { timeText } from '../../values/time.ts';
import { oneLine } from './safe-text.ts';

const SHOWN_DECISIONS = 10;
const MAX_ANSWER_LENGTH = 200;

/** What a task or gate asks while it is open, and what people decided in its latest rounds. */
export function taskLines(step: StepView): string[] {
  const history = (step.task?.rounds ?? []).flatMap((round) => [...decisionLine(round), ...outdatedLine(round)]);
  return [...openLines(step), ...history.slice(-SHOWN_DECISIONS)];
}

function openLines({ task, id, name, iteration }: StepView): string[] {
  const round = task?.rounds.at(-1);
  if (!task?.isOpen || !round) return [];
  return [
    `step id: ${id ?? name}`,
    round.prompt && `prompt: ${round.prompt}`,
    task.expiresAt && `expires: ${timeText(Date.parse(task.expiresAt))}`,
    task.form && `form: ${JSON.stringify(task.form)}`,
    task.input?.length && `inputs: ${task.input.join(', ')}`,
    ...round.artifacts.map((path) => `artifact: ${path}`),
    task.pushBack && `rewind to: ${task.pushBack.rewindTo}`,
    task.pushBack?.form && `feedback form: ${JSON.stringify(task.pushBack.form)}`,
    iteration > 0 && `push-back iteration: ${iteration}`,
  ].flatMap((line) => line || []);
}

/** Only feedback is quoted. A form's answers are outputs, which the tree shows for no step. */
function decisionLine({ number, decision }: RoundView): string[] {
  if (!decision) return [];
  const { kind, actor, input, fromRound } = decision;
  const fields = kind === 'pushed-back' ? Object.entries(input) : [];
  const said = fields.map(([name, value]) => `${name}: ${textOf(value)}`).join('; ');
  const brief = said.length > MAX_ANSWER_LENGTH ? `${said.slice(0, MAX_ANSWER_LENGTH)}...` : said;
  const from = fromRound ? `, from the files of round ${fromRound}` : '';
  return [oneLine(`round ${number}: ${kind.replace('-', ' ')} by ${actor.name}${from}${brief && ` (${brief})`}`)];
}

function outdatedLine({ number, outdated }: RoundView): string[] {
  return outdated ? [oneLine(`round ${number}: outdated, because ${outdated}`)] : [];
}
