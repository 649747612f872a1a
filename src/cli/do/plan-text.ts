import type { DoPlan } from '../../services/do/plan.ts';
import { listFirst } from '../../values/text.ts';
import { painterFor } from '../print/colour.ts';
import { oneLine } from '../print/safe-text.ts';

const NAMED_EDITS = 5;

export function describePlan({ choices, uncommitted }: DoPlan): string {
  const paint = painterFor(process.stdout);
  const width = Math.max(...choices.map(({ label }) => label.length));
  const lines = choices.map(
    ({ label, value, note }) =>
      `${paint('dim', label.padEnd(width))}  ${oneLine(value)}${note ? paint('dim', ` (${oneLine(note)})`) : ''}`,
  );
  if (uncommitted.length === 0) return lines.join('\n');
  const edits = oneLine(listFirst(uncommitted, NAMED_EDITS));
  return [...lines, paint('yellow', `! Your uncommitted edits are not in the workspace: ${edits}`)].join('\n');
}
