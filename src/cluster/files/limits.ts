/** How much of a run's files a shared store takes. A child run has limits of its own. */
export interface Limits {
  readonly fileBytes: number;
  readonly runBytes: number;
  readonly artifacts: number;
}

const MIB = 2 ** 20;

export const LIMITS: Limits = { fileBytes: 256 * MIB, runBytes: 2048 * MIB, artifacts: 10_000 };

export const HOLDS_SECRET = "it holds one of the run's secrets";

export function overLimit(limits: Limits, which: 'file' | 'run'): string {
  return `it is over the shared store's limit of ${limits[`${which}Bytes`] / MIB} MiB for one ${which}`;
}

export function withheldText(what: string, problem: string): string {
  return `${what} stays on the machine that wrote it: ${problem}`;
}
