import { memo, type ReactNode } from 'react';
import ReactMarkdown from 'react-markdown';
import { isRenderable } from './markdown-limits.ts';

/** More than a card or a notice can show. */
const MOST_CHARACTERS = 600;
const INLINE = ['strong', 'em', 'code'];

/** The start of untrusted Markdown, as running text that may stand inside a link. */
export const Excerpt = memo(function Excerpt({ text }: { text: string }): ReactNode {
  const start = text.slice(0, MOST_CHARACTERS);
  if (!isRenderable(start)) return start;
  return (
    <ReactMarkdown allowedElements={INLINE} unwrapDisallowed>
      {start}
    </ReactMarkdown>
  );
});
