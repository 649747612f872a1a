import { constructFromEvents, EVENT_ID, type Event, getScalarValue, YAMLException } from 'js-yaml';
import { likelyCause, misplacedNoBreakSpace, NO_BREAK_SPACES } from '../../values/yaml-hints.ts';
import { LIMITS, limitMessage } from '../limits.ts';
import type { Problem } from '../problem.ts';
import { countedEvents } from './counted-events.ts';
import { Field } from './field.ts';
import { measure } from './measure.ts';
import type { LoadReport } from './report.ts';
import { plainValue, workflowYaml } from './tags.ts';
import { YamlText } from './yaml-text.ts';

const MAX_MERGED_KEYS = LIMITS['alias expansion'].max / 32;

/** Parses a YAML stream into one field for each document. Malformed YAML ends the load. */
export function readDocuments(file: string, text: string, report: LoadReport): Field[] {
  const yaml = new YamlText(file, text.replace(/^\uFEFF/, ''));
  // Only index the lines up to the error.
  const problem = (message: string, offset = 0): Problem => ({
    ...new YamlText(file, yaml.text.slice(0, offset + 1)).positionAt(offset),
    field: '',
    message,
  });
  const refuse = (message: string, offset?: number): void => report.refuse(problem(message, offset));

  if (text.length > LIMITS['file size'].max) refuse(limitMessage('file size'));
  let events: Event[] = [];
  let values: unknown[] = [];
  try {
    const read = countedEvents(yaml);
    if (!Array.isArray(read)) refuse(limitMessage(read.limit), read.offset);
    events = Array.isArray(read) ? read : yaml.events();
    values = constructFromEvents(events, {
      source: yaml.text,
      schema: workflowYaml(),
      maxTotalMergeKeys: MAX_MERGED_KEYS,
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    report.abort(problem(explain(error, events, yaml.text), error.mark?.position));
  }
  const offset = misplacedNoBreakSpace(yaml.text, events);
  if (offset !== undefined) refuse(`${NO_BREAK_SPACES}; to keep one, quote the value`, offset);
  const documents = values.map(plainValue);
  const alias = events.find((event) => event.type === EVENT_ID.ALIAS);
  if (alias) {
    const { size, depth } = measure(documents);
    if (depth > LIMITS.nesting.max) refuse(`with its aliases, the file ${limitMessage('nesting')}`, alias.anchorStart);
    if (size > LIMITS['alias expansion'].max) refuse(limitMessage('alias expansion'), alias.anchorStart);
  }
  return documents.map((value, index) => Field.document(value, index, { yaml, report }));
}

function explain(error: YAMLException, events: readonly Event[], text: string): string {
  if (error.reason.includes('maxDepth')) return limitMessage('nesting');
  if (error.reason.includes('maxTotalMergeKeys')) return limitMessage('alias expansion');
  if (error.reason.includes('null byte')) return 'invalid YAML: the file holds a null byte; save it as UTF-8 text';
  const offset = error.mark?.position ?? 0;
  if (error.reason !== 'duplicated mapping key') return `invalid YAML: ${error.reason}${likelyCause(text, offset)}`;
  const key = events.find((event) => event.type === EVENT_ID.SCALAR && event.valueStart >= offset);
  return `invalid YAML: mapping key "${key?.type === EVENT_ID.SCALAR ? getScalarValue(text, key) : ''}" already defined`;
}
