// What the journal holds of a step's `checks`. These fields are stored for good.

/** Something that a critic wants changed. */
export interface CriticFinding {
  /** From the repository's root. */
  readonly file?: string;
  /** In the judged tree, from 1. */
  readonly line?: number;
  readonly message: string;
}

/** How one check came out. */
export interface CheckOutcome {
  /** A `rule` is `protect`, a hang, or a workspace's own objection, such as a secret in the change. */
  readonly kind: 'command' | 'critic' | 'rule';
  /** A command as it is written, a critic's provider, or what the rule is called. */
  readonly name: string;
  /** The files that it judged, as they were before any check ran. Absent outside git. */
  readonly tree?: string;
  readonly passed: boolean;
  /** A person has let the work go on with this failure. */
  readonly isAccepted?: boolean;
  /** The end of what a failed command printed and how it ended, a critic's summary, or what broke a rule. */
  readonly output?: string;
  readonly findings?: readonly CriticFinding[];
}

/** The checks that ran on one tree, in order. Those after a failure may be missing. */
export interface Judgement {
  readonly tree?: string;
  readonly outcomes: readonly CheckOutcome[];
}

/** The protected files that differ from the base, each with a hash of its content. A deleted one has an empty hash. */
export type ProtectedFiles = readonly (readonly [path: string, version: string])[];

/** What the check operation of a step with `checks` adds to its result. */
export interface ChecksReport {
  /** Before the step's first attempt. */
  readonly baseline?: Judgement;
  /** After an attempt. */
  readonly judgement?: Judgement;
  /** How the next attempt has to leave them. */
  readonly protectedFiles?: ProtectedFiles;
}

/** How a step's checks stood when a round opened. */
export interface ShownChecks extends Judgement {
  readonly node: string;
}

/** What is known of a step's checks. It outlasts push-backs and retries. */
export interface CheckHistory {
  baseline?: Judgement;
  latest?: Judgement;
  passedTree?: string;
  protectedFiles?: ProtectedFiles;
  /** The commands whose failure a person has accepted, and that have not passed since. */
  readonly accepted: Set<string>;
}

export const PROTECT = 'protect';
/** The rule that an attempt breaks by hanging. Its work is unfinished, however the commands would come out. */
export const HANG = 'the watch for hangs';

export function isBlocking({ passed, isAccepted }: CheckOutcome): boolean {
  return !passed && !isAccepted;
}

export function titleOfCheck({ kind, name }: Pick<CheckOutcome, 'kind' | 'name'>): string {
  return kind === 'critic' ? `the critic (${name})` : name;
}

export function findingText({ file, line, message }: CriticFinding): string {
  return file ? `${file}${line ? `:${line}` : ''}: ${message}` : message;
}

/** All that a check had to say. */
export function detailsOf({ output, findings = [] }: CheckOutcome): string {
  return [output, ...findings.map((finding) => `- ${findingText(finding)}`)].filter(Boolean).join('\n');
}
