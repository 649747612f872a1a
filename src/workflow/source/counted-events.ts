import { EVENT_ID, type Event, getScalarValue, YAMLException } from 'js-yaml';
import { LIMITS, type LimitName } from '../limits.ts';
import { YamlText } from './yaml-text.ts';

/** A limit that a file exceeds, and where. */
interface Excess {
  readonly limit: LimitName;
  readonly offset: number;
}

type NodeRole = 'document' | 'root' | 'steps' | 'step' | 'foreach' | 'other';

interface Collection {
  readonly role: NodeRole;
  readonly isMap: boolean;
  /** In a map, the key whose value comes next. */
  key?: string;
}

const FIRST_READ = 1024 * 1024;

/**
 * Parses a file, unless it has too many steps or documents. The parser cannot be interrupted, so a long file is first
 * tried in prefixes of doubling length, and text far past a limit is never parsed.
 */
export function countedEvents(yaml: YamlText): Event[] | Excess {
  for (let length = FIRST_READ; length * 2 <= yaml.text.length; length *= 2) {
    const excess = excessInPrefix(parsablePrefix(yaml.text.slice(0, length)));
    if (excess) return excess;
  }
  const events = yaml.events();
  return excessIn(events, yaml.text) ?? events;
}

function excessInPrefix(text: string): Excess | undefined {
  try {
    return excessIn(new YamlText('', text).events(), text);
  } catch (error) {
    // The cut may have caused the error. If not, the full parse will report it.
    if (error instanceof YAMLException) return undefined;
    throw error;
  }
}

/** Makes a file's prefix parsable: cuts it after a line or a flow item, and closes any open brackets. */
function parsablePrefix(text: string): string {
  const closers: string[] = [];
  let isQuoted = false;
  let end = 0;
  for (const { 0: mark, index } of text.matchAll(/\\.|["[\]{},\r\n]/g)) {
    const endsLine = mark === '\n' || mark === '\r';
    if (mark === '"' || endsLine) isQuoted = mark === '"' && !isQuoted;
    if (isQuoted) continue;
    if (mark === '[' || mark === '{') closers.push(mark === '[' ? ']' : '}');
    else if (mark === closers.at(-1)) closers.pop();
    if ('[]{}'.includes(mark) || (closers.length > 0 ? mark === ',' : endsLine)) end = index + 1;
  }
  return text.slice(0, end) + closers.reverse().join('');
}

/** Counts only the steps that are written out. Those from aliases and handlers are counted as they load. */
function excessIn(events: readonly Event[], text: string): Excess | undefined {
  const open: Collection[] = [];
  let documents = 0;
  let steps = 0;
  for (const event of events) {
    const parent = open.at(-1);
    if (event.type === EVENT_ID.POP) {
      open.pop();
    } else if (event.type === EVENT_ID.DOCUMENT) {
      if (++documents > LIMITS.documents.max) return { limit: 'documents', offset: 0 };
      open.push({ role: 'document', isMap: false });
    } else if (parent) {
      const isKey = parent.isMap && parent.key === undefined;
      const role = isKey ? 'other' : roleIn(parent, event.type === EVENT_ID.SEQUENCE);
      const isNamed = isKey && parent.role !== 'other' && event.type === EVENT_ID.SCALAR;
      parent.key = isNamed ? getScalarValue(text, event) : isKey ? '' : undefined;
      if (role === 'step' && ++steps > LIMITS.steps.max) return { limit: 'steps', offset: offsetOf(event) };
      if (event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE) {
        open.push({ role, isMap: event.type === EVENT_ID.MAPPING });
      }
    }
  }
  return undefined;
}

function roleIn({ role, key }: Collection, isList: boolean): NodeRole {
  if (role === 'document') return 'root';
  if (role === 'steps') return isList ? 'steps' : 'step';
  if (role === 'step') return key === 'foreach' ? 'foreach' : 'other';
  return role !== 'other' && key === 'steps' ? 'steps' : 'other';
}

function offsetOf(event: Event): number {
  if (event.type === EVENT_ID.SCALAR) return Math.max(event.valueStart, 0);
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart;
  return 'start' in event ? event.start : 0;
}
