export interface Position {
  readonly file: string;
  /** Line and column both count from 1. */
  readonly line: number;
  readonly column: number;
}

export interface Problem extends Position {
  /** Such as `steps[0].run`. Empty for a problem with the file as a whole. */
  readonly field: string;
  readonly message: string;
  /** The name of a Dagu feature that the file needs and Reprise lacks. */
  readonly unsupported?: string;
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

export function formatProblem(problem: Problem): string {
  const field = problem.field ? `field '${problem.field}': ` : '';
  return `${formatPosition(problem)}: ${field}${problem.message}`;
}

export type PathSegment = string | number;

/** A location in a workflow file. Checks report problems through it, so that each has a line and a column. */
export interface SourceLocation {
  /** Such as `steps[0].with.form`. */
  readonly path: string;
  at(...segments: PathSegment[]): SourceLocation;
  /**
   * Records a load error. Checking continues, so that independent errors are reported together. `unsupported` names the
   * missing Dagu feature, if that is the cause. A reader that gives up on a value can return this call.
   */
  error(message: string, unsupported?: string): undefined;
  /** Records an error for a key of the map here that is not among `known`, with the nearest known key as a hint. */
  unknownKey(key: string, known: readonly string[], message?: string): void;
  /** Records a warning. `start` does not print those about old spellings, which still work. */
  warn(message: string, kind?: 'old-spelling'): void;
}

/** Reports each key of the map at `location` that `known` lacks. */
export function checkKeys(map: object, known: object, location: SourceLocation, fault: (key: string) => string): void {
  for (const key of Object.keys(map)) {
    if (!Object.hasOwn(known, key)) location.unknownKey(key, Object.keys(known), fault(key));
  }
}
