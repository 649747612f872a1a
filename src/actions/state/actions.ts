import { isWholeReference } from '../../values/references.ts';
import type { Action } from '../action.ts';
import { type ActionDefinition, defineAction } from '../define-action.ts';
import {
  anyJson,
  choice,
  flag,
  type Inputs,
  type InputTable,
  integer,
  parsed,
  refuse,
  required,
  text,
  withDefault,
} from '../inputs.ts';

const space = {
  scope: withDefault(choice('Who shares the value.', ['dag', 'root_dag', 'global', 'custom']), 'dag'),
  namespace: text("The default is the workflow's name, the root workflow's name, or `_` for the global scope."),
};

const key = required(
  parsed({ description: 'The key, which may hold `/`.', type: 'string', minLength: 1 }, (value) => {
    if (typeof value !== 'string' || value.trim() === '') refuse('must be a non-empty string');
    const isValid = !/[\\\0]/.test(value) && !value.split('/').some((segment) => ['', '.', '..'].includes(segment));
    return isValid ? value : refuse('is an invalid key: it cannot hold a backslash, or an empty, "." or ".." segment');
  }),
);

const version = integer('Fail unless this is the present version. 0 means that the key must not exist.');
const expected_version: typeof version = {
  ...version,
  check(value): void {
    if (typeof value !== 'string' || !isWholeReference(value)) version.read(value);
  },
};

const keyed = { ...space, key };
const valued = { ...keyed, value: required(anyJson('Any JSON value, up to 1 MiB.')), expected_version };
const get = { ...keyed, default: anyJson('The value when there is none.'), required: flag('Fail when there is none.') };
const set = { ...valued, create_only: flag('Fail if the key exists.') };
const diff = { ...valued, update: flag('Store the value if it has changed.', true) };
const list = {
  ...space,
  prefix: withDefault(text('Only keys that start with this.'), ''),
  limit: withDefault(integer('The most entries to list. 0 is all.'), 0),
  include_values: flag("Include each entry's value."),
};

export type SpaceInputs = Inputs<typeof space>;
export type KeyInputs = Inputs<typeof keyed>;
export type GetInputs = Inputs<typeof get>;
export type SetInputs = Inputs<typeof set>;
export type DiffInputs = Inputs<typeof diff>;
export type ListInputs = Inputs<typeof list>;

function stateAction<Table extends InputTable>(
  operation: string,
  definition: Omit<ActionDefinition<Table>, 'name'>,
): Action {
  return defineAction({
    name: `state.${operation}`,
    operation,
    check({ scope, namespace }, { location }): void {
      if (scope === 'custom' && !namespace) location.error('with.namespace is required for custom scope');
    },
    ...definition,
  });
}

export const stateActions: readonly Action[] = [
  stateAction('get', {
    description: 'Reads a value that outlives runs.',
    inputs: get,
    replayable: true,
    run: async (inputs, attempt) => (await import('./operations.ts')).getState(inputs, attempt),
  }),
  stateAction('set', {
    description: 'Stores a value that outlives runs.',
    inputs: set,
    run: async (inputs, attempt) => (await import('./operations.ts')).setState(inputs, attempt),
  }),
  stateAction('diff', {
    description: 'Compares a value with the stored one, and stores it if it has changed.',
    inputs: diff,
    run: async (inputs, attempt) => (await import('./operations.ts')).diffState(inputs, attempt),
  }),
  stateAction('delete', {
    description: 'Deletes a stored value.',
    inputs: keyed,
    run: async (inputs, attempt) => (await import('./operations.ts')).deleteState(inputs, attempt),
  }),
  stateAction('list', {
    description: 'Lists the stored keys of a namespace.',
    inputs: list,
    replayable: true,
    run: async (inputs, attempt) => (await import('./operations.ts')).listState(inputs, attempt),
  }),
];
