import { IDENTIFIER, type Keys, map, type Shape, text } from './shape.ts';

const unknownField = (key: string): string => `unknown field "${key}"`;

const decodingKeys: Keys = {
  decode: text('How the text is read.', { choices: ['text', 'json', 'yaml'] }),
  select: text('A jq path into the decoded value.'),
};

export const outputSourceShape: Shape = map(
  undefined,
  {
    value: { about: 'A literal value.' },
    from: text('Where the value is read from.', { choices: ['stdout', 'stderr', 'file'] }),
    path: text('The file, for `from: file`.'),
    ...decodingKeys,
  },
  { unknownKey: unknownField },
);

function stream(name: string, outputs: Shape): Shape {
  return {
    kinds: ['string', 'object'],
    about: `A file or an artifact that also gets the step's ${name}.`,
    wrongKind: `${name} must be a string path or an object`,
    unknownKey: (key) => `${name} object supports only artifact${name === 'stdout' ? ' and outputs' : ''}, not ${key}`,
    keys: { artifact: text("A path inside the run's artifact directory.", { refusesNull: true }), outputs },
  };
}

const NOT_A_LIST = 'outputs must be a non-empty sequence';

export const outputKeys: Keys = {
  stdout: stream('stdout', {
    kinds: ['string', 'object'],
    about: 'Named outputs made from stdout.',
    empty: 'stdout.outputs must not be empty',
    unknownKey: unknownField,
    keys: {
      field: text('The name of the one output.', { empty: 'field must not be empty' }),
      ...decodingKeys,
      fields: { kinds: ['object'], about: 'One output for each entry.', empty: 'fields must not be empty' },
    },
  }),
  stderr: stream('stderr', { kinds: [], wrongKind: 'stderr.outputs is not supported', refusesNull: true }),
  output: {
    kinds: ['string', 'object'],
    about: 'A variable that gets stdout, or a map that builds named outputs.',
  },
  outputs: {
    kinds: ['array'],
    about: 'The outputs that the step writes to $DAGU_OUTPUT_FILE.',
    refusesNull: true,
    wrongKind: NOT_A_LIST,
    empty: NOT_A_LIST,
    items: map(
      undefined,
      {
        name: text(undefined, { missing: 'name is required', empty: 'name is required', pattern: IDENTIFIER }),
        type: text(undefined, {
          choices: ['string', 'json'],
          wrongKind: 'type must be "string" or "json"',
          mismatch: () => 'type must be "string" or "json"',
        }),
        path: { unsupported: 'outputs[].path' },
      },
      { wrongKind: 'outputs item must be an object', unknownKey: unknownField },
    ),
  },
  output_schema: { kinds: ['object'], about: 'A JSON Schema that stdout must match.' },
};
