export type PathSegment = string | number;

/** A place in a workflow file. Whoever checks a value gets its site, and so every problem has a line and a column. */
export interface Site {
  /** Such as `steps[0].with.form`. */
  readonly path: string;
  at(...segments: PathSegment[]): Site;
  /**
   * Records a load error. Checking goes on, so that independent errors are reported together. `unsupported` names the
   * Dagu feature whose lack is the cause.
   */
  error(message: string, unsupported?: string): void;
  /** Records an error for a key of the map here that is not among `known`, with the nearest known key as a hint. */
  unknownKey(key: string, known: readonly string[], message?: string): void;
  /** Records something that `validate` prints and that does not stop the file from running. */
  warn(message: string): void;
}
