import './markdown.css';
import type { Element, ElementContent, Root } from 'hast';
import { ImageOff } from 'lucide-react';
import { Component, type ComponentType, memo, type ReactNode, useMemo } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { isRenderable } from './markdown-limits.ts';

const LEAVES = new Set(['p', 'h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'pre', 'table']);
const CONTAINERS = new Set(['ul', 'ol', 'li', 'blockquote']);

export interface BlockProps {
  /** The lines of the source that it comes from. */
  readonly first: number;
  readonly last: number;
  readonly children: ReactNode;
}

interface MarkdownProps {
  readonly text: string;
  /** Keeps single line breaks, as in a message. */
  readonly breaks?: boolean;
  /** Wraps each paragraph, heading, list item, table and block of code. */
  readonly Block?: ComponentType<BlockProps>;
}

function isSafe(url: unknown): url is string {
  return typeof url === 'string' && /^(https?:\/\/|mailto:)/i.test(url);
}

function Link({ href, children }: { href?: unknown; children?: ReactNode }): ReactNode {
  if (!isSafe(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  a: Link,
  // Loading an image would tell its host, and whoever wrote its address, what the reader is reading.
  img: ({ src, alt }) => (
    <span className="markdown-image">
      <ImageOff /> <Link href={src}>{alt || 'image'}</Link>
    </span>
  ),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? 'Done' : 'To do'} />,
};

/** Untrusted Markdown. HTML stays text, only web and mail links work, and no image is loaded. */
export const Markdown = memo(function Markdown({ text, breaks, Block }: MarkdownProps): ReactNode {
  const components = useMemo((): Components => {
    if (!Block) return COMPONENTS;
    return {
      ...COMPONENTS,
      div: ({ node, children }) => (
        <Block first={Number(node?.properties.first)} last={Number(node?.properties.last)}>
          {children}
        </Block>
      ),
    };
  }, [Block]);
  const plain = <div className="verbatim">{text}</div>;
  if (!isRenderable(text)) return plain;
  return (
    <OrPlain text={text} plain={plain}>
      <div className={breaks ? 'markdown breaks' : 'markdown'}>
        <ReactMarkdown remarkPlugins={[remarkGfm]} rehypePlugins={Block && [() => wrapBlocks]} components={components}>
          {text}
        </ReactMarkdown>
      </div>
    </OrPlain>
  );
});

function wrapBlocks(parent: Root | Element): void {
  const isIn = (names: Set<string>, node: { type: string }): node is Element =>
    'tagName' in node && names.has(String(node.tagName));
  const wrapped = (children: ElementContent[]): ElementContent[] => {
    const placed = children.flatMap(({ position }) => position ?? []);
    const properties = { first: placed[0]?.start.line, last: placed.at(-1)?.end.line };
    return placed.length === 0 ? children : [{ type: 'element', tagName: 'div', properties, children }];
  };
  const children = parent.children as ElementContent[];
  // The text of an item in a tight list has no paragraph around it.
  const blockAt = children.findIndex((child) => isIn(LEAVES, child) || isIn(CONTAINERS, child));
  const inline =
    'tagName' in parent && parent.tagName === 'li' ? children.splice(0, blockAt < 0 ? Infinity : blockAt) : [];
  parent.children = [
    ...wrapped(inline),
    ...children.flatMap((child) => {
      if (isIn(CONTAINERS, child)) wrapBlocks(child);
      return isIn(LEAVES, child) || String(child.type) === 'raw' ? wrapped([child]) : child;
    }),
  ];
}

/** Text that is nested thousands deep overflows the parser's stack. */
class OrPlain extends Component<{ text: string; plain: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidUpdate({ text }: { text: string }): void {
    if (this.state.failed && text !== this.props.text) this.setState({ failed: false });
  }

  override render(): ReactNode {
    return this.state.failed ? this.props.plain : this.props.children;
  }
}
