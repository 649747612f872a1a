/** One push-back, as a person gave it. */
export interface PushBackEntry {
  readonly iteration: number;
  readonly by: string;
  /** Milliseconds since the epoch. */
  readonly at: number;
  readonly inputs: Readonly<Record<string, string>>;
}

/** What a push-back adds to the prompt of an agent that it reruns. */
export interface Feedback {
  readonly latest: PushBackEntry;
  /** The earlier push-backs of the same task, oldest first. */
  readonly earlier: readonly PushBackEntry[];
  /** The step's stdout log from before the push-back, if it had run. */
  readonly previousStdout?: string;
}
