import { defineAction } from '../define-action.ts';
import { flag, type Inputs, nonEmpty, parsed, refuse, required, text, textMap } from '../inputs.ts';
import { readHttpUrl } from './url.ts';

const url = nonEmpty('An absolute http or https URL.');

const inputs = {
  method: required(nonEmpty('The HTTP method.')),
  url: required({ schema: url.schema, check: url.read, read: readHttpUrl }),
  headers: textMap('Request headers.'),
  query: textMap("Parameters to add to the URL's query."),
  body: text('The request body, sent as it is.'),
  form: textMap('Fields to send as multipart/form-data.'),
  files: textMap('Paths of files to send as multipart/form-data, by field name.'),
  timeout: parsed({ description: 'Seconds for the whole request. 0 is none.', type: ['number', 'string'] }, (value) =>
    typeof value !== 'object' && /^\s*\d+(\.\d+)?\s*$/.test(String(value))
      ? Number(value)
      : refuse('must be a number of seconds'),
  ),
  silent: flag('Print only the body of a 2xx response.'),
  format: text('`json` prints the response as one JSON object.'),
  json: flag('The same as `format: json`.'),
  output: text('A file for the body.'),
  skip_tls_verify: flag('Accept any certificate.'),
  debug: flag('Trace each request on stderr.'),
};

export type RequestInputs = Inputs<typeof inputs>;

export const httpRequest = defineAction({
  name: 'http.request',
  description: 'Sends an HTTP request and prints the response.',
  inputs,
  unknownKeys: 'warn',
  unresolved: 'fail',
  run: async (given, attempt) => (await import('./run.ts')).request(given, attempt),
});
