import type { Engine } from '../runtime/context/engine.ts';
import { logError } from '../services/runs/background.ts';
import { Failure, Refusal } from '../values/failure.ts';

export type ErrorCode =
  | 'unauthorized'
  | 'invalid_tool_input'
  | 'unsupported_read_target'
  | 'unsupported_change_mode'
  | 'unsupported_change_type'
  | 'invalid_resource_uri'
  | 'unsupported_resource'
  | 'resource_not_found'
  | 'conflict'
  | 'resource_unavailable'
  | 'internal_error';

export type Operation = 'read' | 'change' | 'execute';

/** Clients branch on the code. `field` is the one input that is to blame. */
export class ToolError extends Failure {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly field?: string,
    readonly details?: Record<string, unknown>,
  ) {
    super(message);
  }
}

export function badInput(field: string | undefined, message: string): ToolError {
  return new ToolError('invalid_tool_input', message, field);
}

const codes: Record<Refusal['kind'], ErrorCode> = {
  invalid: 'invalid_tool_input',
  'too-large': 'invalid_tool_input',
  forbidden: 'unauthorized',
  'not-found': 'resource_not_found',
  conflict: 'conflict',
};

export function asToolError(engine: Engine, operation: Operation, error: unknown): ToolError {
  if (error instanceof ToolError) return error;
  if (error instanceof Refusal) {
    const isUnavailable = error.kind === 'conflict' && operation !== 'execute';
    return new ToolError(isUnavailable ? 'resource_unavailable' : codes[error.kind], error.message);
  }
  // A `Failure` with a cause comes from the store. Any other is blamed on the input, unless the call was only a read.
  if (error instanceof Failure && error.cause === undefined) {
    return new ToolError(operation === 'read' ? 'resource_unavailable' : 'invalid_tool_input', error.message);
  }
  logError(engine, error, `MCP ${operation}`);
  return new ToolError('internal_error', 'An unexpected error occurred');
}

/** Says which input a refusal of these kinds is about. */
export async function blameField<T>(
  field: string,
  kinds: readonly Refusal['kind'][],
  action: () => T,
): Promise<Awaited<T>> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof Refusal && kinds.includes(error.kind))
      throw new ToolError(codes[error.kind], error.message, field);
    throw error;
  }
}
