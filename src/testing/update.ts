import { COLLECTION_STYLE, dump, EVENT_ID, type Event, getScalarValue, parseEvents } from 'js-yaml';
import type { Json } from '../values/json.ts';
import { MASK } from '../values/secret-forms.ts';
import type { Mismatch } from './compare.ts';
import { parseTestFile } from './test-file.ts';

// Edits a test file's text where it stands, so that comments and layout are kept.

interface Node {
  readonly event: Event;
  /** A mapping has its keys and values in turn. */
  readonly children: Node[];
}

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** The text with one case's failing exact assertions rewritten and the unlisted steps added, or why it is kept. */
export function updateCase(
  text: string,
  index: number,
  failures: readonly Mismatch[],
  unlisted: ReadonlyMap<string, string>,
): string | { readonly kept: string } {
  const source = new Source(text);
  const testCase = source.at(source.root, 'cases')?.children[index];
  const expect = source.at(testCase, 'expect');
  if (!testCase || !expect || hasAnchor(testCase.event) || descendants(expect).some(({ event }) => hasAnchor(event)))
    return { kept: 'it uses anchors' };
  const steps = source.at(expect, 'steps');
  if (unlisted.size > 0 && isFlow(steps ?? expect)) return { kept: 'it is written in flow style' };

  const edits = failures.flatMap((failure) => source.rewrite(expect, failure) ?? []);
  const lines = [...unlisted].map(([key, status]) => `${scalarText(key)}: ${status}`);
  if (lines.length > 0)
    edits.push(source.addTo(steps ?? expect, steps ? lines : ['steps:', ...lines.map((line) => `  ${line}`)]));
  const updated = edits
    .sort((a, b) => b.start - a.start)
    .reduce((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
  return 'errors' in parseTestFile('', updated) ? { kept: 'it cannot be edited as it is laid out' } : updated;
}

class Source {
  readonly root?: Node;

  constructor(private readonly text: string) {
    const documents: Node[] = [];
    const open = [documents];
    for (const event of parseEvents(text, {})) {
      const node: Node = { event, children: [] };
      if (event.type === EVENT_ID.POP) open.pop();
      else open.at(-1)?.push(node);
      if (event.type !== EVENT_ID.POP && event.type !== EVENT_ID.SCALAR && event.type !== EVENT_ID.ALIAS)
        open.push(node.children);
    }
    this.root = documents[0]?.children[0];
  }

  at(parent: Node | undefined, key: string): Node | undefined {
    const isKey = ({ event }: Node, index: number): boolean =>
      index % 2 === 0 && event.type === EVENT_ID.SCALAR && getScalarValue(this.text, event) === key;
    const index = parent?.children.findIndex(isKey) ?? -1;
    return index < 0 ? undefined : parent?.children[index + 1];
  }

  /** Only a scalar on one line is rewritten, and never to something that was masked or holds for one item only. */
  rewrite(expect: Node, { step, item, field, actual }: Mismatch): Edit | undefined {
    if (
      item !== undefined ||
      actual === undefined ||
      /^(stdout|stderr|prompt|called_with\.run)\./.test(field) ||
      JSON.stringify(actual).includes(MASK)
    )
      return undefined;
    const owner = step === undefined ? expect : this.at(this.at(expect, 'steps'), step);
    const route = /^(outputs|called_with\.\w+)\.(.+)$/s.exec(field);
    const keys = route ? [...(route[1] ?? '').split('.'), route[2] ?? ''] : field.split('.');
    const { event } =
      (owner?.event.type === EVENT_ID.SCALAR ? owner : keys.reduce((node, key) => this.at(node, key), owner)) ?? {};
    if (event?.type !== EVENT_ID.SCALAR || event.valueStart < 0) return undefined;
    const quote = /["']/.test(this.text[event.valueStart - 1] ?? '') ? 1 : 0;
    const [start, end] = [event.valueStart - quote, event.valueEnd + quote];
    return /:[ \t]+$/.test(this.lineBefore(start)) && !this.text.slice(start, end).includes('\n')
      ? { start, end, text: scalarText(actual) }
      : undefined;
  }

  /** Adds entries after the last line that is indented as the block mapping's are. */
  addTo({ children: [first] }: Node, lines: readonly string[]): Edit {
    const from = first?.event.type === EVENT_ID.SCALAR ? first.event.valueStart : 0;
    const indent = /^ */.exec(this.lineBefore(from))?.[0] ?? '';
    const block = new RegExp(`[^\\r\\n]*(?:\\s*\\n${indent} *\\S[^\\r\\n]*)*`, 'y');
    block.lastIndex = from;
    const end = from + (block.exec(this.text)?.[0].length ?? 0);
    const lineBreak = this.text.includes('\r\n') ? '\r\n' : '\n';
    return { start: end, end, text: lines.map((line) => lineBreak + indent + line).join('') };
  }

  private lineBefore(offset: number): string {
    return this.text.slice(this.text.lastIndexOf('\n', offset - 1) + 1, offset);
  }
}

function descendants(node: Node): Node[] {
  return [node, ...node.children.flatMap(descendants)];
}

function hasAnchor(event: Event): boolean {
  return 'anchorStart' in event && event.anchorStart >= 0;
}

function isFlow({ event }: Node): boolean {
  return event.type === EVENT_ID.MAPPING && event.style === COLLECTION_STYLE.FLOW;
}

/** Valid in flow style too. */
function scalarText(value: Json): string {
  return typeof value === 'string' && /^\w[\w .-]*$/.test(value)
    ? dump(value, { lineWidth: -1 }).trim()
    : JSON.stringify(value);
}
