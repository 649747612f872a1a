import { Fragment, type ReactNode, useState } from 'react';
import { counted } from '../../format/numbers.ts';
import type { Painter } from './paint.ts';
import type { Line } from './rows.ts';

const LONGEST_SHOWN = 4000;
/** Characters that make code read otherwise than it runs: controls, direction marks and zero-width spaces. */
const UNSEEN = /((?![\t\r])\p{Cc}|\r(?!$)|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\u{e0000}-\u{e007f}])/u;

export function revealed(text: string): ReactNode {
  const parts = text.split(UNSEEN);
  if (parts.length === 1) return text;
  return parts.map((part, index) => {
    if (index % 2 === 0) return part;
    const code = part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    return <span key={index} className="unseen">{`U+${code}`}</span>;
  });
}

export function Code({ line, painter }: { line: Line; painter: Painter }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const hidden = isWhole ? 0 : line.text.length - LONGEST_SHOWN;
  const endsDifferently = line.text.endsWith('\r') && line.pair?.text.endsWith('\r') === false;
  // The rest of a line that wraps hangs a little further in than its start. Tabs count from the edge, so theirs cannot.
  const hang = line.text.includes('\t') ? 0 : (/^ {0,12}/.exec(line.text)?.[0].length ?? 0) + 2;
  return (
    <code className="code" style={{ ['--hang' as string]: `${hang}ch` }}>
      {hidden > 0
        ? revealed(line.text.slice(0, LONGEST_SHOWN))
        : painter.pieces(line).map(({ start, text, token, isChanged }) =>
            !token && !isChanged ? (
              <Fragment key={start}>{revealed(text)}</Fragment>
            ) : (
              <span key={start} data-token={token} className={isChanged ? 'changed' : undefined}>
                {revealed(text)}
              </span>
            ),
          )}
      {hidden > 0 && (
        <button type="button" className="link-button" onClick={() => setWhole(true)}>
          Show {counted(hidden, 'more character')}
        </button>
      )}
      {endsDifferently && <span className="unseen">CR</span>}
      {line.lacksNewline && line.kind !== 'context' && <span className="aside">no newline at end</span>}
    </code>
  );
}
