// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding them is this file's job.

// Turns terminal output into the text that a page shows. Log search and Cockpit share it, so that they agree.

/** Colours and cursor moves; titles and links; character sets; and an escape that leads to none of those. */
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\r\n]*(?:\x07|\x1b\\)?|[()][0-~])?/g;
const COLOUR = /^\x1b\[[\d;]*m$/;

/** The output without escapes or overwritten text. The number of lines is unchanged. */
export function shownText(output: string): string {
  return lastDrawings(output).replace(ESCAPES, '');
}

/** As `shownText`, with the escapes that set colours and type styles left in. */
export function colouredText(output: string): string {
  return lastDrawings(output).replace(ESCAPES, (sequence) => (COLOUR.test(sequence) ? sequence : ''));
}

/** Returns a map from an index in a line's shown text to one in the raw line. Call it with increasing indexes. */
export function indexMapper(line: string): (shownIndex: number) => number {
  const drawing = lastDrawing(line);
  const start = line.lastIndexOf(drawing);
  const escapes = drawing.matchAll(ESCAPES);
  let next = escapes.next().value;
  let skipped = 0;
  return (shownIndex) => {
    for (; next && next.index <= shownIndex + skipped; next = escapes.next().value) skipped += next[0].length;
    return start + skipped + shownIndex;
  };
}

function lastDrawings(output: string): string {
  return output.includes('\r') ? output.split('\n').map(lastDrawing).join('\n') : output;
}

/** A progress bar redraws its line after a carriage return. Only the last drawing that has any text is shown. */
function lastDrawing(line: string): string {
  const drawings = line.split('\r');
  return drawings.findLast((drawing) => drawing.replace(ESCAPES, '')) ?? drawings.join('');
}
