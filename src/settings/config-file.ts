import { readFileSync } from 'node:fs';
import {
  CORE_SCHEMA,
  constructFromEvents,
  EVENT_ID,
  type Event,
  getScalarValue,
  mergeTag,
  parseEvents,
  YAMLException,
} from 'js-yaml';
import { Failure, hasCode, messageOf } from '../values/failure.ts';
import { isObject, type Json } from '../values/json.ts';
import { likelyCause, misplacedNoBreakSpace, NO_BREAK_SPACES } from '../values/yaml-hints.ts';

type KeyPath = readonly (string | number)[];

export interface ConfigFile {
  readonly path: string;
  /** The value at a dotted key. A key left blank is unset. */
  get(key: string): Json | undefined;
  /** Builds a `Failure` that names the file, line and key. */
  fault(key: KeyPath, message: string): Failure;
}

/** Gives nothing if there is no such file. */
export function readConfigFile(path: string): ConfigFile | undefined {
  const source = readText(path);
  if (source === undefined) return undefined;
  const { events, root } = parse(source, path);
  const lineAt = (offset: number): number => source.slice(0, offset).split(/\r\n?|\n/).length;
  const slip = misplacedNoBreakSpace(source, events);
  if (slip !== undefined) throw new Failure(`${path}:${lineAt(slip)}: ${NO_BREAK_SPACES}`);
  const fault = (key: KeyPath, message: string): Failure => {
    const field = key.map((part) => (typeof part === 'number' ? `[${part}]` : `.${part}`)).join('');
    const line = lineAt(offsetOf(key, events, source));
    return new Failure(`${path}:${line}: ${field.slice(1) || 'the file'} ${message}`);
  };
  const get = (key: string): Json | undefined => {
    const parts = key.split('.');
    let node = root;
    for (const [depth, part] of parts.entries()) {
      if (node === null) return undefined;
      if (!isObject(node)) throw fault(parts.slice(0, depth), 'must be a map of settings');
      node = node[part] ?? null;
    }
    return node === null || node === '' ? undefined : node;
  };
  return { path, get, fault };
}

function readText(path: string): string | undefined {
  try {
    const bytes = readFileSync(path);
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    const isEncoding = hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA');
    throw new Failure(`cannot read ${path}: ${isEncoding ? 'it is not UTF-8; save it as UTF-8' : messageOf(error)}`);
  }
}

function parse(source: string, path: string): { events: Event[]; root: Json } {
  try {
    const events = parseEvents(source, {});
    const documents = constructFromEvents(events, { source, schema: CORE_SCHEMA.withTags(mergeTag) }) as Json[];
    const [root = null, ...others] = documents.filter((document) => document !== null);
    if (others.length > 0) throw new Failure(`${path} holds several YAML documents; remove the "---" between them`);
    return { events, root };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    // The exception's own message quotes the lines around the fault, which may hold a password.
    const { line = 0, position = 0 } = error.mark ?? {};
    throw new Failure(`${path}:${line + 1}: invalid YAML: ${error.reason}${likelyCause(source, position)}`);
  }
}

/** The offset of the key or, if it is not written, of its deepest ancestor that is. */
function offsetOf(key: KeyPath, events: readonly Event[], source: string): number {
  const childrenOf = (parent: number): number[] => {
    const children: number[] = [];
    for (let index = parent + 1, depth = 0; depth >= 0 && index < events.length; index++) {
      const type = events[index]?.type;
      if (depth === 0 && type !== EVENT_ID.POP) children.push(index);
      if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++;
      if (type === EVENT_ID.POP) depth--;
    }
    return children;
  };
  let node = 1;
  let offset = 0;
  for (const part of key) {
    const parent = events[node];
    if (parent?.type !== EVENT_ID.MAPPING && parent?.type !== EVENT_ID.SEQUENCE) break;
    const children = childrenOf(node);
    const found = children.find((child, position) => {
      const event = events[child];
      if (typeof part === 'number') return position === part;
      return position % 2 === 0 && event?.type === EVENT_ID.SCALAR && getScalarValue(source, event) === part;
    });
    const event = events[found ?? -1];
    if (found === undefined || !event) break;
    offset = Math.max(offset, 'valueStart' in event ? event.valueStart : 'start' in event ? event.start : 0);
    node = typeof part === 'number' ? found : found + 1;
  }
  return offset;
}
