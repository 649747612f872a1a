import { Failure } from '../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import {
  choice,
  flag,
  type Input,
  type Inputs,
  type InputTable,
  integer,
  nonEmpty,
  parsed,
  refuse,
  required,
  text,
  textList,
  withDefault,
} from '../inputs.ts';
import type { Params } from './text/bind.ts';

const connectionInputs = {
  dsn: required(nonEmpty('PostgreSQL: a URL or key=value pairs. SQLite: a path, a file: URI or :memory:.')),
  timeout: withDefault(integer('Seconds for connecting, locks and all statements. 0 is no limit.', 0, 2_000_000), 60),
  isolation_level: withDefault(
    choice('The isolation of the transaction.', ['default', 'read_committed', 'repeatable_read', 'serializable']),
    'default',
  ),
  advisory_lock: nonEmpty('PostgreSQL: the name of a lock to hold for the step.'),
  file_lock: flag('SQLite: hold a lock on <database>.lock for the step.'),
  shared_memory: flag('No effect: a database in memory lasts for one step.'),
};

const params: Input<Params> = {
  schema: { description: 'A map for :name, or a list for $1 or ?.', type: ['object', 'array'] },
  read: (value) => (isObject(value) || Array.isArray(value) ? value : refuse('must be a map or a list')),
};

export const queryInputs = {
  ...connectionInputs,
  query: required(nonEmpty('One or more statements, or file:// and a path. References in it are bound.')),
  params,
  transaction: flag('Run all statements in one transaction.'),
  output_format: withDefault(choice('How rows are written.', ['jsonl', 'json', 'csv']), 'jsonl'),
  headers: flag('CSV: begin with the names of the columns.'),
  null_string: withDefault(text('CSV: the text for NULL.'), 'null'),
  max_rows: withDefault(integer('The most rows to write for each statement. 0 is all.'), 0),
  output_file: nonEmpty('A file for the rows, in place of stdout. Only a whole result replaces it.'),
  streaming: flag('No effect: rows always stream.'),
};

const source = {
  input_file: required(nonEmpty('The file to read.')),
  table: required(nonEmpty('An existing table, or schema.table.')),
  format: choice('By default from the extension, or else csv.', ['csv', 'tsv', 'jsonl']),
  has_header: flag('Whether a row names the columns.', true),
  delimiter: parsed({ description: 'By default the one that fits the header.', type: 'string' }, (value) =>
    value === '\\t'
      ? '\t'
      : typeof value === 'string' && /^[^"\r\n]$/u.test(value)
        ? value
        : refuse('must be one character'),
  ),
  columns: textList('The fields or keys to take, or new names for all CSV fields in turn.'),
  null_values: { ...textList('The texts that mean NULL.'), fallback: undefined } as Input<
    readonly string[] | undefined
  >,
  batch_size: withDefault(integer('The most rows in one INSERT.', 1), 1000),
  skip_rows: withDefault(integer('Data rows to skip.'), 0),
  max_rows: withDefault(integer('The most data rows to take. 0 is all.'), 0),
  on_conflict: withDefault(choice('What a row with a taken key does.', ['error', 'ignore', 'replace']), 'error'),
  conflict_target: textList('The columns of the key, with commas between. By default the primary key.'),
  update_columns: textList('The columns that replace sets. By default all others that the file has.'),
  dry_run: flag('Read and check the file, and write nothing.'),
};

export const importInputs = {
  ...connectionInputs,
  import: required(nested('What to import, and where to.', source)),
  transaction: flag('Import all rows or none.', true),
};

export type ConnectionInputs = Inputs<typeof connectionInputs> & { readonly transaction: boolean };
export type QueryInputs = Inputs<typeof queryInputs>;
export type ImportInputs = Inputs<typeof importInputs>;
export type ImportOptions = Inputs<typeof source>;

/** A map that has a table of inputs of its own. */
function nested<Table extends InputTable>(description: string, table: Table): Input<Inputs<Table> | undefined> {
  const entries = Object.entries(table);
  const visit = (map: Json, use: (input: Input<unknown>, value: Json) => unknown): Inputs<Table> => {
    if (!isObject(map)) refuse('must be a map');
    const unknown = Object.keys(map).find((key) => !Object.hasOwn(table, key));
    if (unknown !== undefined) refuse(`has invalid keys: unsupported field "${unknown}"`);
    const values = entries.map(([key, input]) => {
      const value = map[key] ?? undefined;
      if (value === undefined) return [key, input.required ? refuse(`needs ${key}`) : input.fallback];
      try {
        return [key, use(input, value)];
      } catch (error) {
        throw error instanceof Failure ? new Failure(`${key} ${error.message}`) : error;
      }
    });
    return Object.fromEntries(values);
  };
  const schema: JsonObject = {
    description,
    type: 'object',
    properties: Object.fromEntries(entries.map(([key, input]) => [key, input.schema])),
    required: entries.filter(([, input]) => input.required).map(([key]) => key),
    additionalProperties: false,
  };
  return {
    schema,
    read: (map) => visit(map, (input, value) => input.read(value)),
    check: (map): void => void visit(map, (input, value) => (input.check ?? input.read)(value)),
  };
}
