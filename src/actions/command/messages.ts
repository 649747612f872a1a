import type { LaunchResult } from '../../process/launch.ts';
import { ExitFailure } from '../../values/failure.ts';

export function throwIfFailed(result: LaunchResult): void {
  if (result.error === undefined) return;
  throw new ExitFailure(result.error + tailSection('recent stderr (tail):', result.stderrTail), result.exitCode);
}

/** Formats the end of a stream as a section of an error message. Empty if the stream was. */
export function tailSection(heading: string, tail: string): string {
  return tail.trim() === '' ? '' : `\n${heading}\n${tail.trimEnd()}`;
}

const EXCERPT_LENGTH = 200;

/** The start of a text, for a message. Mask it first: half a secret would no longer be recognised. */
export function excerpt(text: string): string {
  const whole = text.trim();
  const start = (whole.split(/[\r\n]/, 1)[0] ?? '').slice(0, EXCERPT_LENGTH);
  return start === whole ? start : `${start} ...`;
}
