export const code = (text: string): string => `\`${text}\``;

export function markdownTable(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

export function page(title: string, source: string, ...blocks: string[]): string {
  return `${[`# ${title}`, `<!-- Generated from ${source} by \`npm run docs\`. -->`, ...blocks].join('\n\n')}\n`;
}
