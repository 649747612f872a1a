import type { Engine } from '../../runtime/context/engine.ts';
import { type DecideRequest, decide } from '../../services/runs/decide.ts';
import { Refusal } from '../../values/failure.ts';
import type { Form } from '../../workflow/form.ts';
import { decideAndReport } from '../decision.ts';
import type { Invocation } from '../invocation.ts';
import { print, printError, printStyled } from '../print/output.ts';
import { askCandidate } from './candidates.ts';
import { fillForm } from './fill-form.ts';
import { readKey } from './keyboard.ts';
import { askLesson } from './lessons.ts';
import { page } from './pager.ts';
import { type ReviewScreen, readReviewScreen } from './review-screen.ts';
import { askFork, askRound, workspaceKeys } from './workspace-keys.ts';

interface Choice {
  readonly key: string;
  readonly label: string;
  readonly verb: DecideRequest['verb'];
  readonly form?: Form;
  /** What has been typed into the form. It outlasts a refusal, and backing out. */
  readonly draft: Map<string, string>;
}

const REASON: Form = { type: 'object', properties: { reason: { type: 'string' } }, additionalProperties: false };

/** For a caller that stays with one run, and shows for itself what a decision leads to. */
interface Following {
  /** Somebody has decided elsewhere. */
  readonly decided: AbortSignal;
}

const IN_INBOX = { v: 'view again', s: 'skip', q: 'quit' };
const IN_ONE_RUN = { v: 'view again', d: 'drop it', q: 'decide later' };

/** Shows one task, and asks until it is decided or left. `stop` asks the caller to stop the run. */
export async function reviewTask(
  call: Invocation,
  engine: Engine,
  first: ReviewScreen,
  following?: Following,
): Promise<'next' | 'quit' | 'stop'> {
  const choices = choicesFor(first);
  const lessonDraft = new Map<string, string>();
  let shown = first;
  // A follower has just shown the baseline's output.
  if (following && first.isBeforeWork) print('\nIt fails before any change. What should happen?');
  else await show(shown);
  for (;;) {
    const ofWorkspace = workspaceKeys(shown);
    const labels = {
      ...Object.fromEntries(choices.map(({ key, label }) => [key, following && key === 'c' ? 'accept' : label])),
      ...ofWorkspace,
      ...(following ? IN_ONE_RUN : IN_INBOX),
    };
    const menu = Object.entries(labels).map(([key, label]) => `[${key}] ${label}`);
    const key = await readKey(`\n${menu.join('  ')}: `, Object.keys(labels), following?.decided);
    if (key === 'q') return 'quit';
    if (key === 'd') return 'stop';
    if (key === 's' || key === '') return 'next';
    if (key === 'f' && ofWorkspace.f) {
      await askFork(call, engine, shown);
      continue;
    }
    const fromRound = key === 'b' ? await askRound('Go back to round', shown.entry.task.round - 1) : undefined;
    const lesson = key === 'l' ? await askLesson(lessonDraft) : undefined;
    const choice = choices.find((each) => (fromRound || lesson ? each.verb === 'push-back' : each.key === key));
    if (key === 'v') await show(shown);
    if (key === 'w') await show({ ...shown, evidence: (await shown.readWholeChange?.()) ?? [] });
    const candidate = choice && shown.candidates && (await askCandidate(shown.candidates));
    if (shown.candidates && !candidate) continue;
    if (!choice || !(await fillForm(choice.form, choice.draft))) continue;
    try {
      await (following ? decide : decideAndReport)(engine, {
        ...requestFor(call, shown, choice),
        fromRound,
        remember: lesson && [lesson],
        candidate,
      });
      return 'next';
    } catch (error) {
      if (choice.draft.size > 0)
        print(['You wrote:', ...[...choice.draft].map((field) => field.join(': '))].join('\n'));
      const current =
        error instanceof Refusal && error.kind !== 'forbidden' && (await readReviewScreen(engine, shown.entry));
      if (!current && following?.decided.aborted) return 'next';
      if (!current) throw error;
      if (current.entry.task.round !== shown.entry.task.round) await show(current);
      shown = current;
      printError(
        `Refused: ${error.message}${choice.draft.size > 0 ? `\nYour text is kept: press ${key} to edit it.` : ''}`,
      );
    }
  }
}

function choicesFor({ entry, form, pushBack, isBeforeWork }: ReviewScreen): Choice[] {
  if (isBeforeWork) {
    return [
      { key: 'f', label: 'have the agent fix it', verb: 'push-back', draft: new Map() },
      { key: 'i', label: 'ignore the failure', verb: 'complete', draft: new Map() },
    ];
  }
  const isGate = entry.task.kind === 'approval';
  const choices: Omit<Choice, 'draft'>[] = [
    isGate
      ? { key: 'a', label: 'approve', verb: 'complete', form }
      : { key: 'c', label: 'complete', verb: 'complete', form },
  ];
  if (pushBack) choices.push({ key: 'r', label: 'request changes', verb: 'push-back', form: pushBack.form });
  if (isGate) choices.push({ key: 'x', label: 'reject', verb: 'reject', form: REASON });
  return choices.map((choice) => ({ ...choice, draft: new Map() }));
}

async function show({ briefing, evidence }: ReviewScreen): Promise<void> {
  const isTall = await page(`\n${[briefing, ...evidence].join('\n\n')}`);
  // The question should be in sight when it is answered.
  if (isTall) printStyled(`\n${briefing}`);
}

function requestFor(
  { actor }: Invocation,
  { entry: { task, run, root } }: ReviewScreen,
  { verb, draft }: Choice,
): DecideRequest {
  return {
    run: { name: root.name, id: root.id, childId: run.key === root.key ? undefined : run.id },
    on: task.kind,
    step: task.step,
    verb,
    actor,
    answer: { pairs: draft },
    reason: verb === 'reject' ? draft.get('reason') : undefined,
    expected: { iteration: task.iteration, round: task.round },
  };
}
