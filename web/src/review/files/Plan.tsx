import { MessageSquarePlus } from 'lucide-react';
import { createContext, type ReactNode, use, useMemo } from 'react';
import type { ReviewFile } from '../../../../src/services/review/change.ts';
import { splitLines } from '../../../../src/workspace/diff/hunks.ts';
import { type BlockProps, Markdown } from '../../components/Markdown.tsx';
import { isRenderable } from '../../components/markdown-limits.ts';
import { commentOn, moveFocus, type Thread, useThreads } from '../commenting.ts';
import { useReviewing } from '../context.ts';
import { Threads } from '../Threads.tsx';

interface Document {
  readonly file: ReviewFile;
  readonly lines: readonly string[];
  readonly threads: readonly Thread[];
}

const DocumentContext = createContext<Document | undefined>(undefined);

/** A Markdown file as it reads, where each paragraph, item, table and block of code takes comments. */
export function Plan({ file, text }: { file: ReviewFile; text: string }): ReactNode {
  const threads = useThreads(file);
  const lines = useMemo(() => splitLines(text), [text]);
  // A lone carriage return would end a line for the parser and for nobody else.
  const source = useMemo(() => text.replace(/\r(?!\n)/g, ' '), [text]);
  const hasBlocks = useMemo(() => isRenderable(source), [source]);
  // No block stands for a blank line, a rule or a link's definition.
  const isLoose = ({ first, removed }: Thread): boolean =>
    !hasBlocks ||
    first === undefined ||
    removed === true ||
    /^[-*_>\s]*$|^\s*\[.+\]:/.test(lines[first - 1]?.slice(0, 200) ?? '');
  return (
    <DocumentContext value={{ file, lines, threads: threads.filter((thread) => !isLoose(thread)) }}>
      <Threads threads={threads.filter(isLoose)} isLoose />
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it handles the keys of the buttons inside. */}
      <div className="plan" onKeyDown={moveFocus}>
        <Markdown text={source} Block={Block} />
      </div>
    </DocumentContext>
  );
}

function Block({ first, last, children }: BlockProps): ReactNode {
  const reviewing = useReviewing();
  const plan = use(DocumentContext);
  if (!plan) return children;
  const { file, lines, threads } = plan;
  const own = threads.filter((thread) => (thread.first ?? 0) >= first && (thread.first ?? 0) <= last);
  const isFirst = lines.findIndex((line) => line.trim() !== '') + 1 >= first;
  return (
    <div className="plan-block">
      {reviewing.canComment && (
        <button
          type="button"
          className="plan-comment"
          data-anchor={first}
          tabIndex={isFirst ? 0 : -1}
          aria-label={`Comment on line ${first}`}
          onClick={() => commentOn(reviewing, file, { line: first, textAt: (line) => lines[line - 1] })}
        >
          <MessageSquarePlus />
        </button>
      )}
      {children}
      <Threads threads={own} />
    </div>
  );
}
