export interface Position {
  readonly file: string;
  /** Both count from 1. */
  readonly line: number;
  readonly column: number;
}

export interface Problem extends Position {
  /** Such as `steps[0].run`. Empty for a fault of the file as a whole. */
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
