/** An expected fault, whose message is written for the user. Any other error is a bug in Reprise. */
export class Failure extends Error {}

/** A step's failure with an exit code of its own, for `retry_policy` and `continue_on` to match. */
export class ExitFailure extends Failure {
  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** A request that was rejected and changed nothing. Each interface maps `kind` to its own status or exit code. */
export class Refusal extends Failure {
  constructor(
    readonly kind: 'invalid' | 'not-found' | 'conflict' | 'too-large' | 'forbidden',
    message: string,
  ) {
    super(message);
  }
}

/** A conflict with something that is there already, such as a run with the same id. */
export class AlreadyExists extends Refusal {
  constructor(message: string) {
    super('conflict', message);
  }
}

/** The store could not be read or written. It says nothing about a run, so it is never a step's result. */
export class StoreFailure extends Failure {}

/** A permanent store failure, which retrying cannot fix. */
export class StoreGone extends StoreFailure {}
