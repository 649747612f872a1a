import type { Action } from '../action.ts';
import { type ActionDefinition, defineAction } from '../define-action.ts';
import { flag, type Inputs, type InputTable, nonEmpty, required } from '../inputs.ts';
import { listInputs, mode, path, readInputs, writeInputs } from './inputs.ts';

const dry_run = flag('Report, but change nothing.');
const create_dirs = flag('Create missing parent directories.');
const missing_ok = flag('Succeed when the path does not exist.');
const follow_symlinks = flag('Use what a symlink points to, not the link.');

const stat = { path, missing_ok, follow_symlinks };
const write = { ...writeInputs, create_dirs, dry_run };
const move = {
  source: required(nonEmpty('The path to take.')),
  destination: required(nonEmpty('The final path, not a folder to put it in.')),
  recursive: flag('Allow copying a directory.'),
  overwrite: flag('Replace existing files.'),
  create_dirs,
  dry_run,
};
const copy = { ...move, follow_symlinks };
const remove = { path, recursive: flag('Allow deleting a directory.'), missing_ok, dry_run };
const mkdir = { path, mode, dry_run };
const list = { path, ...listInputs };

export type StatInputs = Inputs<typeof stat>;
export type WriteInputs = Inputs<typeof write>;
export type CopyInputs = Inputs<typeof copy>;
export type MoveInputs = Inputs<typeof move>;
export type DeleteInputs = Inputs<typeof remove>;
export type MkdirInputs = Inputs<typeof mkdir>;
export type ListInputs = Inputs<typeof list>;

function fileAction<Table extends InputTable>(
  operation: string,
  definition: Omit<ActionDefinition<Table>, 'name'>,
): Action {
  return defineAction({ name: `file.${operation}`, operation, unresolved: 'fail', ...definition });
}

export const fileActions: readonly Action[] = [
  fileAction('stat', {
    description: 'Reports whether a path exists, and its type, size, mode and time.',
    inputs: stat,
    replayable: true,
    run: async (inputs, attempt) => (await import('./read.ts')).statFile(inputs, attempt),
  }),
  fileAction('read', {
    description: 'Prints a file.',
    inputs: readInputs,
    replayable: true,
    run: async (inputs, attempt) => (await import('./read.ts')).readFile(inputs, attempt),
  }),
  fileAction('write', {
    description: 'Writes text to a file.',
    inputs: write,
    run: async (inputs, attempt) => (await import('./write.ts')).writeFile(inputs, attempt),
  }),
  fileAction('copy', {
    description: 'Copies a file or a directory.',
    inputs: copy,
    run: async (inputs, attempt) => (await import('./copy.ts')).copy(inputs, attempt),
  }),
  fileAction('move', {
    description: 'Moves a file or a directory.',
    inputs: move,
    run: async (inputs, attempt) => (await import('./move.ts')).move(inputs, attempt),
  }),
  fileAction('delete', {
    description: 'Deletes a file or a directory.',
    inputs: remove,
    run: async (inputs, attempt) => (await import('./write.ts')).deleteFile(inputs, attempt),
  }),
  fileAction('mkdir', {
    description: 'Creates a directory and its parents.',
    inputs: mkdir,
    replayable: true,
    run: async (inputs, attempt) => (await import('./write.ts')).makeDirectory(inputs, attempt),
  }),
  fileAction('list', {
    description: 'Lists a directory.',
    inputs: list,
    replayable: true,
    run: async (inputs, attempt) => (await import('./read.ts')).listFiles(inputs, attempt),
  }),
];
