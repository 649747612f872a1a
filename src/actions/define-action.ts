import { Failure } from '../values/failure.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { ActionLoadContext } from '../workflow/action-spec.ts';
import type { Action, ActionResult, Attempt } from './action.ts';
import type { Input, Inputs, InputTable } from './inputs.ts';

export interface ActionDefinition<Table extends InputTable> extends Omit<Action, 'inputSchema' | 'load' | 'run'> {
  readonly inputs: Table;
  /** Makes a missing input read `path is required for <operation>`. */
  readonly operation?: string;
  /** An unknown key is an error by default. */
  readonly unknownKeys?: 'warn';
  /** Validates the rules that span several keys, on `with` as written. */
  check?(written: JsonObject, context: ActionLoadContext): void;
  run(inputs: Inputs<Table>, attempt: Attempt): Promise<ActionResult | undefined> | Promise<void>;
}

/** Builds an action whose editor schema, load checks and typed inputs all come from one table. */
export function defineAction<Table extends InputTable>(definition: ActionDefinition<Table>): Action {
  const { inputs: table, operation, unknownKeys, check, run, ...rest } = definition;
  const { name } = definition;

  /** Calls `use` on a key's value, if it has one, and prefixes any failure with the key. */
  function visit(key: string, input: Input<unknown>, given: JsonObject, use: (value: Json) => unknown): unknown {
    const value = given[key];
    const missing = `${key} is required${operation ? ` for ${operation}` : ''}`;
    if (value === undefined || (value === null && !input.nullable)) {
      if (input.required) throw new Failure(`with.${missing}`);
      return input.fallback;
    }
    try {
      return use(value);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const isBlank = input.required && operation && typeof value === 'string' && value.trim() === '';
      throw new Failure(`with.${key} ${error.message}${isBlank ? `: ${missing}` : ''}`);
    }
  }

  return {
    ...rest,
    get inputSchema(): JsonObject {
      const entries = Object.entries(table);
      return {
        type: 'object',
        properties: Object.fromEntries(entries.map(([key, input]) => [key, input.schema])),
        required: entries.filter(([, input]) => input.required).map(([key]) => key),
        additionalProperties: unknownKeys === 'warn',
      };
    },

    load(written, context): JsonObject {
      const { location } = context;
      for (const key of Object.keys(written).filter((one) => !Object.hasOwn(table, one))) {
        if (unknownKeys === 'warn') location.at(key).warn(`${name} has no input "${key}", so it is ignored`);
        else location.unknownKey(key, Object.keys(table), `${name} has invalid keys: unsupported field "${key}"`);
      }
      for (const [key, input] of Object.entries(table)) {
        try {
          visit(key, input, written, input.check ?? input.read);
        } catch (error) {
          if (!(error instanceof Failure)) throw error;
          (key in written ? location.at(key) : location).error(error.message);
        }
      }
      check?.(written, context);
      return written;
    },

    async run(resolved, attempt): Promise<ActionResult | undefined> {
      const entries = Object.entries(table).map(([key, input]) => [key, visit(key, input, resolved, input.read)]);
      try {
        attempt.signal.throwIfAborted();
        return (await run(Object.fromEntries(entries), attempt)) ?? undefined;
      } catch (error) {
        throw asFailure(name, error, attempt.signal);
      }
    },
  };
}

/** Turns a stop or an operating system error into a `Failure`. Any other error is a bug, and passes through. */
function asFailure(action: string, error: unknown, signal: AbortSignal): unknown {
  if (error instanceof Failure) return error;
  if (signal.aborted) return new Failure(`${action} was stopped`);
  const isRefusal = error instanceof Error && ('syscall' in error || /without null bytes/.test(error.message));
  return isRefusal ? new Failure(`${action}: ${error.message}`) : error;
}
