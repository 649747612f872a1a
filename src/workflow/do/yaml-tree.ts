import {
  CORE_SCHEMA,
  eventsToAst,
  jsToAst,
  type MappingNode,
  type Node,
  parseEvents,
  present,
  type SequenceNode,
} from 'js-yaml';
import type { Json } from '../../values/json.ts';

// Edits YAML as a syntax tree, so that every value that is left alone keeps its spelling: `1.10` does not become `1.1`.

/** The text after `edit` has changed its first document, which must be a mapping. Comments are lost. */
export function editYaml(source: string, edit: (root: MappingNode) => void): string {
  const documents = eventsToAst(parseEvents(source, {}), { source, schema: CORE_SCHEMA });
  const root = documents.map(({ contents }) => contents).find((contents) => contents?.kind === 'mapping');
  if (root) edit(root);
  return present(documents, { schema: CORE_SCHEMA, lineWidth: -1 });
}

export function nodeAt(parent: Node | undefined, key: string): Node | undefined {
  return parent?.kind === 'mapping' ? parent.items.find((item) => textOf(item.key) === key)?.value : undefined;
}

export function textOf(node: Node | undefined): string | undefined {
  return node?.kind === 'scalar' ? node.value : undefined;
}

/** Replaces the value in place, or adds the key at the end. `undefined` removes the key. */
export function setValue(parent: MappingNode, key: string, value: Json | undefined): void {
  const item = parent.items.find((each) => textOf(each.key) === key);
  if (value === undefined) parent.items = parent.items.filter((each) => each !== item);
  else if (item) item.value = nodeOf(value);
  else parent.items.push({ key: nodeOf(key), value: nodeOf(value) });
}

/** The mapping under a key. If something else is there, or nothing, an empty mapping takes its place. */
export function mappingAt(parent: MappingNode, key: string): MappingNode {
  if (nodeAt(parent, key)?.kind !== 'mapping') setValue(parent, key, {});
  return nodeAt(parent, key) as MappingNode;
}

/** As `mappingAt`, for a list. */
export function listAt(parent: MappingNode, key: string): SequenceNode {
  if (nodeAt(parent, key)?.kind !== 'sequence') setValue(parent, key, []);
  return nodeAt(parent, key) as SequenceNode;
}

export function nodeOf(value: Json): Node {
  return jsToAst(value, CORE_SCHEMA)[0]?.contents as Node;
}
