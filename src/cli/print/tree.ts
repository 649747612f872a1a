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
export function drawBranches(branches: readonly Branch[], width: number, stem = ''): string[] {
  return branches.flatMap(({ label, text = [], branches: inner = [], isApart }, index) => {
    const isLast = index === branches.length - 1;
    const below = `${stem}${isLast ? '  ' : '│ '}`;
    return [
      ...(isApart && index > 0 ? [`${stem}│`] : []),
      `${stem}${isLast ? '└─' : '├─'}${label}`,
      ...text.flatMap((line) => wrap(line, width - below.length - 2)).map((line) => `${below}  ${line}`.trimEnd()),
      ...drawBranches(inner, width, below),
    ];
  });
}

function wrap(line: string, width: number): string[] {
  if (line.length <= width || width < 20) return [line];
  return line.match(new RegExp(`.{1,${width}}(?: |$)|.{1,${width}}`, 'gsu')) ?? [];
}
