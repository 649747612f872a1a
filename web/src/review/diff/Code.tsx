import { Fragment, type ReactNode, useState } from 'react';
import { INVISIBLE_CHARACTER, SPELLED_BYTE } from '../../../../src/workspace/diff/invisible-characters.ts';
import { counted } from '../../format/numbers.ts';
import type { Painter, Piece } from './paint.ts';
import type { Line } from './rows.ts';

const LONGEST_SHOWN = 4000;
/** How much of a longer line shows on each side of a change. */
const AROUND_CHANGE = 120;
const UNSEEN = new RegExp(`${SPELLED_BYTE.source}|${INVISIBLE_CHARACTER.source}`, 'gu');
/** Prose is full of no-break spaces and their like, so they are labelled only where they are what changed. */
const UNSEEN_IN_CHANGE = new RegExp(`${UNSEEN.source}|(?! )\\p{Zs}`, 'gu');

/** The text, with a label in the place of each character or byte that would not be seen. */
export function revealed(text: string, unseen: RegExp = UNSEEN): ReactNode {
  const parts: ReactNode[] = [];
  let at = 0;
  for (const { 0: found, 1: byte, index } of text.matchAll(unseen)) {
    const code = `U+${found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
    parts.push(
      text.slice(at, index),
      <span key={index} className="unseen" title={byte && 'A byte that is not UTF-8'}>
        {byte ? `0x${byte}` : code}
      </span>,
    );
    at = index + found.length;
  }
  return at === 0 ? text : [...parts, text.slice(at)];
}

export function Code({ line, painter }: { line: Line; painter: Painter }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && line.text.length > LONGEST_SHOWN;
  const shown = ({ start, text, isChanged }: Piece): ReactNode => {
    const own = start + text.length === line.text.length ? text.replace(/\r$/, '') : text;
    const kept = line.pair && !isChanged ? AROUND_CHANGE : LONGEST_SHOWN / 2;
    const unseen = isChanged ? UNSEEN_IN_CHANGE : UNSEEN;
    if (!isCut || own.length <= 2 * kept) return revealed(own, unseen);
    return (
      <>
        {revealed(own.slice(0, kept), unseen)}
        <button type="button" className="link-button" onClick={() => setWhole(true)}>
          Show {counted(own.length - 2 * kept, 'more character')}
        </button>
        {revealed(own.slice(-kept), unseen)}
      </>
    );
  };
  // The rest of a line that wraps hangs a little further in than its start. Tabs count from the edge, so theirs cannot.
  const hang = line.text.includes('\t') ? 0 : (/^ {0,12}/.exec(line.text)?.[0].length ?? 0) + 2;
  return (
    <code className="code" style={{ ['--hang' as string]: `${hang}ch` }}>
      {painter.pieces(line).map((piece) =>
        !piece.token && !piece.isChanged ? (
          <Fragment key={piece.start}>{shown(piece)}</Fragment>
        ) : (
          <span key={piece.start} data-token={piece.token} className={piece.isChanged ? 'changed' : undefined}>
            {shown(piece)}
          </span>
        ),
      )}
      {line.showsCr && <span className="unseen">CR</span>}
      {line.lacksNewline && line.kind !== 'context' && <span className="aside">no newline at end</span>}
    </code>
  );
}
