import type { ReactNode } from 'react';
import { toSpans } from '../format/ansi.ts';

/** Terminal output in its colours, with each occurrence of `highlight` marked. Put it in a `<pre>`. */
export function AnsiText({ text, highlight }: { text: string; highlight?: string }): ReactNode {
  return toSpans(text, highlight).map((span) => {
    if (span.marked) return <mark key={span.start}>{span.text}</mark>;
    if (!span.style) return span.text;
    return (
      <span key={span.start} style={span.style}>
        {span.text}
      </span>
    );
  });
}
