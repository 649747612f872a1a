import { Failure, messageOf } from '../../values/failure.ts';
import { choice, flag, integer, nonEmpty, parsed, refuse, required, text } from '../inputs.ts';

export const path = required(nonEmpty('The path.'));

export const mode = parsed(
  { description: 'Permissions, as an octal string such as "0644".', type: 'string' },
  (value) =>
    typeof value === 'string' && /^(0o?)?[0-7]{1,4}$/.test(value)
      ? Number.parseInt(value.replace('o', ''), 8)
      : refuse('must be an octal string, in quotes, such as "0644"'),
);

export const readInputs = {
  path,
  format: choice('`raw` (the default) prints the exact bytes; `json` adds facts about the file.', ['raw', 'json']),
  max_bytes: integer('Fail if the file is larger. 0 is no limit.'),
};

export const writeInputs = {
  path,
  content: required(text('The text to write.')),
  mode,
  overwrite: flag('Replace an existing file.'),
  atomic: flag('Never let a reader see half of the file.', true),
};

export const listInputs = {
  recursive: flag('Include what is in subdirectories.'),
  include_dirs: flag('List directories too.'),
  pattern: parsed({ description: 'A glob that entry paths must match.', type: 'string' }, (value) =>
    typeof value === 'string' ? compileGlob(value) : refuse('must be a string'),
  ),
};

export function compileGlob(glob: string): (path: string) => boolean {
  if (glob === '') return () => true;
  const picomatch = require('picomatch') as typeof import('picomatch');
  // Left bare, these would be regular-expression syntax, and `report (1).pdf` would not match itself.
  const literal = glob.replace(/\\.|[()|+"]/gs, (found) => (found.length === 1 ? `\\${found}` : found));
  try {
    const matches = picomatch(literal, { dot: true, nonegate: true, posix: true, strictBrackets: true });
    return (path) => matches(path);
  } catch (error) {
    throw new Failure(`is an invalid glob pattern: ${messageOf(error)}`);
  }
}
