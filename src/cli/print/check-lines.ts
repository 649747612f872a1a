import { findingText, titleOfCheck } from '../../run/judgement.ts';
import { type ChecksView, type CheckView, describeCheck, shortTree } from '../../run/views/checks-view.ts';
import type { Colour, Paint } from './colour.ts';
import { oneLine, plain } from './safe-text.ts';

const LOOKS: Readonly<Record<CheckView['status'], readonly [mark: string, Colour]>> = {
  passed: ['✓', 'green'],
  failed: ['✗', 'red'],
  accepted: ['✗', 'yellow'],
  'not-run': ['·', 'dim'],
};

export function onTree({ tree }: ChecksView): string {
  return tree ? ` on tree ${shortTree(tree)}` : '';
}

/** A line for each check, with a critic's findings and at most `outputLines` of what each has said. */
export function checkLines({ results }: ChecksView, paint: Paint, outputLines: number): string[] {
  return results.flatMap((check) => {
    const [mark, colour] = LOOKS[check.status];
    const said = check.output ? plain(check.output).trimEnd().split('\n') : [];
    // A command sums up at its end, and the others at their start.
    const shown =
      check.kind === 'command' ? said.slice(Math.max(0, said.length - outputLines)) : said.slice(0, outputLines);
    return [
      `${paint(colour, mark)} ${oneLine(titleOfCheck(check))}: ${describeCheck(check)}`,
      ...shown.map((line) => `    ${line}`),
      ...(check.findings ?? []).map((finding) => `    - ${oneLine(findingText(finding))}`),
    ];
  });
}
