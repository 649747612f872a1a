import type { LaunchResult } from '../../process/launch.ts';
import { ExitFailure } from '../../values/failure.ts';

export function throwIfFailed(result: LaunchResult): void {
  if (result.error === undefined) return;
  throw new ExitFailure(result.error + tailSection('recent stderr (tail):', result.stderrTail), result.exitCode);
}

/** The end of a stream as a further part of an error message; nothing when the stream was silent. */
export function tailSection(heading: string, tail: string): string {
  return tail.trim() === '' ? '' : `\n${heading}\n${tail.trimEnd()}`;
}
