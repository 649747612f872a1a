export interface Branch {
  /** One line. */
  readonly label: string;
  /** Lines of text under the label. */
  readonly text?: readonly string[];
  readonly branches?: readonly Branch[];
  /** It has an empty row above it. */
  readonly isApart?: boolean;
}

/** Text is wrapped at `width`. A label never is, so that a path can be copied. */
export function drawBranches(branches: readonly Branch[], width: number): string[] {
  const rows: string[] = [];
  const draw = (siblings: readonly Branch[], stem: string): void =>
    siblings.forEach(({ label, text, branches: inner, isApart }, index) => {
      const isLast = index === siblings.length - 1;
      const below = `${stem}${isLast ? '  ' : '│ '}`;
      if (isApart && index > 0) rows.push(`${stem}│`);
      rows.push(`${stem}${isLast ? '└─' : '├─'}${label}`);
      text?.forEach((line) => {
        for (const part of wrap(line, width - below.length - 2)) rows.push(`${below}  ${part}`.trimEnd());
      });
      if (inner) draw(inner, below);
    });
  draw(branches, '');
  return rows;
}

function wrap(line: string, width: number): string[] {
  if (line.length <= width || width < 20) return [line];
  return line.match(new RegExp(`.{1,${width}}(?: |$)|.{1,${width}}`, 'gsu')) ?? [];
}
