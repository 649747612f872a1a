import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import type { Round, StepNode } from '../../run/node.ts';
import { LIMIT_REACHED } from '../../run/repeat.ts';
import { describeReported } from '../../run/spend.ts';
import { nodeOf, type RunState } from '../../run/state.ts';
import { type ChecksView, placedFindings, viewRoundChecks } from '../../run/views/checks-view.ts';
import { roundNotes } from '../../run/views/round-history.ts';
import { type RoundWork, roundWork } from '../../run/views/round-work.ts';
import { openTasks } from '../../run/views/summary.ts';
import { viewWorkspace } from '../../run/views/workspace-view.ts';
import { revisionOf } from '../../run/workspace.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { formsOf } from '../../services/review/forms.ts';
import { limitsReached } from '../../services/review/repeat-limits.ts';
import type { LimitReached, Review } from '../../services/review/review.ts';
import { roundWarnings } from '../../services/review/warnings.ts';
import type { InboxEntry } from '../../services/runs/inbox.ts';
import { readRun, runByKey } from '../../services/runs/read-runs.ts';
import { textOf } from '../../values/json.ts';
import { timeText } from '../../values/time.ts';
import { runLabel, shortName } from '../../workflow/full-name.ts';
import type { Step } from '../../workflow/step.ts';
import { checkLines, onTree } from '../print/check-lines.ts';
import { type Paint, painterFor } from '../print/colour.ts';
import { toldLines } from '../print/message-lines.ts';
import { oneLine, plain } from '../print/safe-text.ts';
import { roughDuration } from '../print/words.ts';
import { workspaceLines } from '../print/workspace-lines.ts';
import { type Comparison, compareCandidates } from './candidates.ts';
import { evidenceSections } from './evidence.ts';
import { lessonsSection } from './lessons.ts';

const CHECK_OUTPUT_LINES = 12;

/** One open round, as it is put before a person. The texts are ready for the terminal. */
export interface ReviewScreen extends Pick<Review, 'form' | 'pushBack'> {
  /** Its round and iteration are those that the texts show. */
  readonly entry: InboxEntry;
  readonly step: Step;
  /** It asks about a red baseline. */
  readonly isBeforeWork?: boolean;
  /** The round shows the run's own workspace. */
  readonly hasWorkspace: boolean;
  /** Present if the evidence has only what differs from an approved round. */
  readonly readWholeChange?: () => Promise<string[]>;
  readonly candidates?: Comparison['candidates'];
  readonly briefing: string;
  readonly evidence: readonly string[];
}

/** The task's present round, if it is open. */
export async function readReviewScreen(engine: Engine, listed: InboxEntry): Promise<ReviewScreen | undefined> {
  const run = await runByKey(engine, listed.run.key);
  const state = run && (await readRun(engine, run));
  const task = state && openTasks(state).find(({ node }) => node === listed.task.node);
  if (!task) return undefined;
  await fetchFiles(engine, state, 'evidence');
  const entry = { ...listed, run, task };
  const node = nodeOf(state, task.node);
  const paint = painterFor(process.stdout);
  const round = node.rounds.at(-1);
  const work = round && roundWork(state, node, round);
  const warnings = round ? roundWarnings({ state, node }, round) : [];
  const limits = await limitsReached(engine, state, node);
  const checks = round ? viewRoundChecks(state, round) : [];
  const isAfterApproval = node.rounds.at(-2)?.outdated?.cause !== undefined;
  const origin = round ? originLines(state, node, round) : [];
  if (isAfterApproval && state.workspace?.branchState === 'held') {
    const { branch, snapshot } = state.workspace;
    origin.push(
      `Only what differs from that round is shown. For all of it: git diff ${snapshot.base.slice(0, 12)} ${branch}`,
    );
  }
  const comparison = await compareCandidates({ state, node }, paint);
  const briefing = briefingOf(entry, node.rounds, { origin, limits, checks, ...work }, warnings, paint);
  return {
    ...formsOf(node.step),
    entry,
    step: node.step,
    isBeforeWork: round?.isBeforeWork,
    hasWorkspace: state.workspace !== undefined && revisionOf(round) !== undefined,
    readWholeChange: isAfterApproval
      ? (): Promise<string[]> => evidenceSections(state, node.rounds.slice(-1), paint)
      : undefined,
    candidates: comparison?.candidates,
    briefing: comparison ? `${briefing}\n\n${comparison.table}` : briefing,
    evidence: [
      ...(comparison?.sections ?? (await evidenceSections(state, node.rounds, paint, placedFindings(checks)))),
      ...(work ? lessonsSection(work.lessons, paint) : []),
      ...commandsSection(work, paint),
    ],
  };
}

interface WorkUnderReview extends Partial<RoundWork> {
  readonly origin: readonly string[];
  readonly limits: readonly LimitReached[];
  readonly checks: readonly ChecksView[];
}

function briefingOf(
  entry: InboxEntry,
  rounds: readonly Round[],
  { origin, limits, checks, usage, denials = [], idleSteps = [], told = [], refusedHosts = [] }: WorkUnderReview,
  ofRound: readonly string[],
  paint: Paint,
): string {
  const { task, run, root } = entry;
  const step = run.key === root.key ? task.step : `${task.step} (in ${shortName(run.name)})`;
  const expiry = task.expiresAt === undefined ? '' : `, expires at ${timeText(task.expiresAt)}`;
  const used = describeReported(usage);
  const warnings = [
    ...ofRound,
    ...limits.map(({ step, attempts }) => `${step}: ${LIMIT_REACHED} after ${attempts} attempts`),
    ...idleSteps.map((step) => `${step}: no files changed`),
    ...new Set(denials.map(({ step, denial }) => `${step} was denied: ${denial}`)),
    ...refusedHosts.map(({ step, host, allow }) => `the sandbox kept ${step} from ${host}; allow it with ${allow}`),
  ];
  const feedback = rounds.flatMap(feedbackLines);
  return [
    paint('bold', oneLine(`${runLabel(root)}  ${step}  round ${task.round}`)) +
      paint('dim', `  waiting ${roughDuration(Date.now() - task.openedAt)}${expiry}${used ? `  ${used}` : ''}`),
    [root.title ?? [], origin].flat().map(oneLine).join('\n'),
    plain(task.prompt).trim(),
    ...checks.map((each) =>
      [
        paint('bold', oneLine(`Checks of ${each.step}${onTree(each)}`)),
        ...checkLines(each, paint, CHECK_OUTPUT_LINES),
      ].join('\n  '),
    ),
    warnings.map((warning) => paint('yellow', `! ${oneLine(warning)}`)).join('\n'),
    told.length > 0 && [paint('bold', 'Told to the agent'), ...told.flatMap(toldLines)].join('\n'),
    feedback.length > 0 && [paint('bold', 'Earlier feedback'), ...feedback].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** What the workspace is a checkout of, and how the round came about. */
function originLines(state: RunState, node: StepNode, round: Round): string[] {
  return [
    ...(state.workspace ? workspaceLines(viewWorkspace(state.workspace)) : []),
    ...roundNotes(state, node, round),
  ];
}

function commandsSection(work: RoundWork | undefined, paint: Paint): string[] {
  if (!work?.commands.length) return [];
  const lines = work.commands.map(({ step, command }) => oneLine(`${step}: ${command}`));
  if (work.unlistedCommands > 0) lines.push(`and ${work.unlistedCommands} more`);
  return [[paint('bold', '== Commands that agents ran'), ...lines].join('\n')];
}

function feedbackLines({ number, decision, isBeforeWork }: Round): string[] {
  if (decision?.kind !== 'pushed-back' || (isBeforeWork && !decision.input.feedback)) return [];
  const fields = Object.entries(decision.input).map(([name, value]) => `${name}: ${textOf(value)}`);
  const from = decision.fromRound ? `, going back to round ${decision.fromRound}` : '';
  return [
    oneLine(`  Round ${number}, by ${decision.actor.name} at ${timeText(decision.at)}${from}`),
    ...fields.map((field) => `    ${plain(field).replaceAll('\n', '\n      ')}`),
  ];
}
