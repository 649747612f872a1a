import { EVENT_ID, type Event, getScalarValue, parseEvents, SCALAR_STYLE } from 'js-yaml';
import { LIMITS } from '../limits.ts';
import type { PathSegment, Position } from '../problem.ts';

interface OutlineNode {
  /** For a map's value, the offset of its key. -1 for an empty value. */
  readonly offset: number;
  readonly parts?: ReadonlyMap<PathSegment, OutlineNode>;
}

/** A YAML file's text, and the source positions of its values, which are computed on first use. */
export class YamlText {
  private outline?: OutlineNode;
  private lineStarts?: number[];

  constructor(
    readonly file: string,
    readonly text: string,
  ) {}

  /**
   * YAML reserves the backtick, but published workflows begin plain values with one. Events hold only offsets, so the
   * parser is shown a letter in its place, and the values are then read from the real text.
   */
  events(): Event[] {
    return parseEvents(this.text.replaceAll('`', 'q'), { maxDepth: LIMITS.nesting.max });
  }

  /** `route` starts with a document's index. If it leads nowhere, this gives the deepest ancestor that exists. */
  positionOf(route: readonly PathSegment[]): Position {
    this.outline ??= outlineOf(this.events(), this.text);
    let node: OutlineNode | undefined = this.outline;
    let offset = 0;
    for (const segment of route) {
      node = node?.parts?.get(segment);
      if (node && node.offset >= 0) offset = node.offset;
    }
    return this.positionAt(offset);
  }

  positionAt(offset: number): Position {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    let low = 0;
    let high = this.lineStarts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { file: this.file, line: low + 1, column: offset - (this.lineStarts[low] ?? 0) + 1 };
  }
}

function outlineOf(events: readonly Event[], text: string): OutlineNode {
  const anchors = new Map<string, OutlineNode>();
  let next = 0;

  function atEnd(): boolean {
    if (next < events.length && events[next]?.type !== EVENT_ID.POP) return false;
    next++;
    return true;
  }

  function readList(): Map<PathSegment, OutlineNode> {
    const parts = new Map<PathSegment, OutlineNode>();
    while (!atEnd()) parts.set(parts.size, read());
    return parts;
  }

  function readMap(): Map<PathSegment, OutlineNode> {
    const parts = new Map<PathSegment, OutlineNode>();
    while (!atEnd()) {
      const keyEvent = events[next];
      const key = keyEvent?.type === EVENT_ID.SCALAR ? getScalarValue(text, keyEvent) : '';
      const { offset } = read();
      const value = read();
      if (key === '<<') merge(value, parts);
      else parts.set(key, { offset, parts: value.parts });
    }
    return parts;
  }

  function read(): OutlineNode {
    const event = events[next++];
    if (!event || event.type === EVENT_ID.POP) return { offset: -1 };
    if (event.type === EVENT_ID.DOCUMENT) return readList().get(0) ?? { offset: -1 };
    const anchor = text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return { offset: event.anchorStart - 1, parts: anchors.get(anchor)?.parts };
    let node: OutlineNode;
    if (event.type === EVENT_ID.SCALAR) {
      const quoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
      node = { offset: event.valueStart - (quoted ? 1 : 0) };
    } else {
      node = { offset: event.start, parts: event.type === EVENT_ID.MAPPING ? readMap() : readList() };
    }
    if (anchor) anchors.set(anchor, node);
    return node;
  }

  return { offset: 0, parts: readList() };
}

function merge(source: OutlineNode, into: Map<PathSegment, OutlineNode>): void {
  for (const [key, node] of source.parts ?? []) {
    if (typeof key === 'number') merge(node, into);
    else if (!into.has(key)) into.set(key, node);
  }
}
