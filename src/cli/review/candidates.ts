import { showing } from '../../run/best-of.ts';
import { titleOfCheck } from '../../run/judgement.ts';
import { describeReported } from '../../run/spend.ts';
import { type CandidateView, viewCandidates } from '../../run/views/candidates-view.ts';
import { describeCheck, placedFindings } from '../../run/views/checks-view.ts';
import { ofCandidate } from '../../services/review/candidates.ts';
import { readChange } from '../../services/review/read-change.ts';
import type { Subject } from '../../services/review/read-reviews.ts';
import { evidenceWarnings } from '../../services/review/warnings.ts';
import { checkLines } from '../print/check-lines.ts';
import type { Paint } from '../print/colour.ts';
import { columns, shortened } from '../print/columns.ts';
import { oneLine } from '../print/safe-text.ts';
import { roughDuration } from '../print/words.ts';
import { evidenceSections } from './evidence.ts';
import { readKey } from './keyboard.ts';

const CHECK_OUTPUT_LINES = 12;
const LABEL_WIDTH = 32;

/** The candidates of an open round, ready for the terminal. */
export interface Comparison {
  readonly candidates: readonly CandidateView[];
  /** A column for each. */
  readonly table: string;
  readonly sections: readonly string[];
}

export async function compareCandidates(subject: Subject, paint: Paint): Promise<Comparison | undefined> {
  const { state, node } = subject;
  const round = node.rounds.at(-1);
  const candidates = round && viewCandidates(state, round);
  if (!round || !candidates) return undefined;
  const sizes: string[] = [];
  const sections: string[] = [];
  for (const { number, name, error, checks } of candidates) {
    const own = showing(round, number);
    sizes.push(await sizeOfChange(ofCandidate(subject, round.number, number), round.number));
    const warnings = [...(error ? [`It did not pass: ${error}`] : []), ...evidenceWarnings(own.evidence)];
    const heading = [
      paint('bold', oneLine(`#### Candidate ${number}: ${name}`)),
      ...warnings.map((warning) => paint('yellow', `! ${oneLine(warning)}`)),
      ...checks.flatMap((each) => checkLines(each, paint, CHECK_OUTPUT_LINES)),
    ];
    sections.push(heading.join('\n'), ...(await evidenceSections(state, [own], paint, placedFindings(checks))));
  }
  return { candidates, table: tableOf(candidates, sizes), sections };
}

async function sizeOfChange(subject: Subject, to: number): Promise<string> {
  const files = (await readChange(subject, { from: 0, to })).files.filter(({ origin }) => origin === 'tree');
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return `${files.length} ${files.length === 1 ? 'file' : 'files'}, +${total('added')} -${total('removed')}`;
}

function tableOf(candidates: readonly CandidateView[], sizes: readonly string[]): string {
  const results = candidates.map(
    ({ checks }) =>
      new Map(checks.flatMap((each) => each.results).map((check) => [titleOfCheck(check), describeCheck(check)])),
  );
  const titles = new Set(results.flatMap((each) => [...each.keys()]));
  return columns([
    ['Candidate', ...candidates.map(({ number, name }) => `${number} ${name}`)],
    ['Result', ...candidates.map(({ error }) => (error === undefined ? 'passed' : 'did not pass'))],
    ['Change', ...sizes],
    ...[...titles].map((title) => [shortened(title, LABEL_WIDTH), ...results.map((each) => each.get(title) ?? '')]),
    ['Time', ...candidates.map(({ durationMs }) => roughDuration(durationMs))],
    ['Cost', ...candidates.map(({ usage }) => describeReported(usage) ?? '')],
  ]);
}

/** Nothing if the person backs out. */
export async function askCandidate(candidates: readonly CandidateView[]): Promise<number | undefined> {
  const menu = [...candidates.map(({ number, name }) => oneLine(`[${number}] ${name}`)), '[q] back'];
  const keys = [...candidates.map(({ number }) => String(number)), 'q'];
  return Number(await readKey(`\nWhich candidate? ${menu.join('  ')}: `, keys)) || undefined;
}
