import { constructFromEvents, EVENT_ID, type Event, getScalarValue, YAMLException } from 'js-yaml';
import { likelyCause } from '../../values/yaml-slips.ts';
import { LIMITS, limitMessage } from '../limits.ts';
import { Field } from './field.ts';
import { measure } from './measure.ts';
import type { Report } from './report.ts';
import { plainValue, workflowYaml } from './tags.ts';
import { YamlText } from './yaml-text.ts';

const MOST_MERGED_KEYS = LIMITS['alias expansion'].most / 32;

/** Parses a YAML stream into one field for each document. Malformed YAML ends the load. */
export function readDocuments(file: string, text: string, report: Report): Field[] {
  const yaml = new YamlText(file, text.replace(/^\uFEFF/, ''));
  const refuse = (message: string, offset = 0): never =>
    report.abandon({ ...yaml.positionAt(offset), field: '', message });

  if (text.length > LIMITS['file size'].most) refuse(limitMessage('file size'));
  let events: Event[] = [];
  let values: unknown[] = [];
  try {
    events = yaml.events();
    values = constructFromEvents(events, {
      source: yaml.text,
      schema: workflowYaml(),
      maxTotalMergeKeys: MOST_MERGED_KEYS,
    });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    refuse(explain(error, events, yaml.text), error.mark?.position);
  }
  if (values.length > LIMITS.documents.most) refuse(limitMessage('documents'));
  const documents = values.map(plainValue);
  const alias = events.find((event) => event.type === EVENT_ID.ALIAS);
  if (alias) {
    const { size, depth } = measure(documents);
    if (depth > LIMITS.nesting.most) refuse(`with its aliases, the file ${limitMessage('nesting')}`, alias.anchorStart);
    if (size > LIMITS['alias expansion'].most) refuse(limitMessage('alias expansion'), alias.anchorStart);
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
