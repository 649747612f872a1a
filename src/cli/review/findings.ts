import type { PlacedFinding } from '../../run/views/checks-view.ts';
import type { Paint } from '../print/colour.ts';
import { oneLine } from '../print/safe-text.ts';

/**
 * Puts each finding under its line of a patch. `shown` is the patch as it is printed, line for line. The briefing lists
 * them all, so one whose line is not in the patch is left out here.
 */
export function withFindings(patch: string, shown: string, findings: readonly PlacedFinding[], paint: Paint): string {
  if (findings.length === 0) return shown;
  const byLine = new Map<string, PlacedFinding[]>();
  for (const each of findings)
    byLine.set(`${each.line}:${each.file}`, [...(byLine.get(`${each.line}:${each.file}`) ?? []), each]);
  const lines = shown.split('\n');
  let file = '';
  /** The number of the next line of the new file. Undefined in a file's header. */
  let number: number | undefined;
  for (const [index, line] of patch.split('\n').entries()) {
    if (line.startsWith('diff ')) number = undefined;
    else if (line.startsWith('@@')) number = Number(/\+(\d+)/.exec(line)?.[1]);
    else if (number === undefined) file = /^\+\+\+ b\/(.*?)\t?$/.exec(line)?.[1] ?? file;
    else if (/^[+ ]/.test(line)) {
      for (const { critic, message } of byLine.get(`${number}:${file}`) ?? [])
        lines[index] += `\n${paint('yellow', `^ ${oneLine(`${critic}: ${message}`)}`)}`;
      number += 1;
    }
  }
  return lines.join('\n');
}
