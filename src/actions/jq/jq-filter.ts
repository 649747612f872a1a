import type { JsonObject } from '../../values/json.ts';
import type { Action } from '../action.ts';
import { defineAction } from '../define-action.ts';
import { anyJson, flag, type Inputs, nonEmpty, object, required } from '../inputs.ts';

const FILE_PREFIX = 'file://';

const inputs = {
  filter: required(nonEmpty('The jq program. With args, references in it are plain text.')),
  data: anyJson('The input: an object, an array, JSON text, or file:// and a path.'),
  input: nonEmpty('The path of a JSON file, in place of data.'),
  raw: flag('Write strings unquoted, null as an empty line, and the rest compact.'),
  args: object('Values for the program, each read as $name.'),
};

export type FilterInputs = Inputs<typeof inputs>;

const action = defineAction({
  name: 'jq.filter',
  description: 'Runs a jq program over JSON and writes each result to stdout.',
  inputs,
  unknownKeys: 'warn',
  replayable: true,
  literalInputs: (written) => (Object.hasOwn(written, 'args') ? ['filter'] : []),
  check(written, { location }): void {
    if (written.data != null && written.input != null) {
      location.error('jq.filter does not allow both with.data and with.input; keep one');
    }
  },
  run: async (given, attempt) => (await import('./run-filter.ts')).runFilter(given, attempt),
});

export const jqFilter: Action = {
  ...action,
  load: (written, context) => withFileAsInput(action.load(written, context)),
};

/** Decided on the text as written, so that a value which arrives at run time cannot name a file to read. */
function withFileAsInput(written: JsonObject): JsonObject {
  const { data, ...rest } = written;
  return typeof data === 'string' && data.startsWith(FILE_PREFIX)
    ? { ...rest, input: data.slice(FILE_PREFIX.length) }
    : written;
}
