import type { StepStatus } from '../../run/status.ts';
import type { ShownStatus } from '../../run/views/run-view.ts';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Colour = keyof typeof CODES;
export type Paint = (colour: Colour, text: string) => string;

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return isTerminal(stream) && !process.env.NO_COLOR;
}

export function painterFor(stream: NodeJS.WriteStream): Paint {
  return hasColour(stream)
    ? (colour, text): string => `\x1b[${CODES[colour]}m${text}\x1b[0m`
    : (_, text): string => text;
}

export const statusColours: Readonly<Record<ShownStatus | StepStatus, Colour>> = {
  not_started: 'dim',
  skipped: 'dim',
  queued: 'cyan',
  running: 'cyan',
  retrying: 'cyan',
  succeeded: 'green',
  partially_succeeded: 'yellow',
  waiting: 'yellow',
  interrupted: 'yellow',
  failed: 'red',
  aborted: 'red',
  rejected: 'red',
};
