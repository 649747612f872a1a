import type { RunOrigin } from './events.ts';

const MAX_TITLE = 100;
const FRONT_MATTER = /^---\r?\n.*?\n---\r?\n/s;

/** The line that says what a task is, without Markdown's front matter and heading marks. */
export function headlineOf(task: string): string | undefined {
  const [line = ''] = task.trim().replace(FRONT_MATTER, '').trim().split('\n', 1);
  return line.replace(/^#+\s+/, '').trim() || undefined;
}

/** `mask` sees the text before it is cut, which could change a secret past recognition. */
export function titleOf({ title, params }: RunOrigin, mask = (text: string): string => text): string | undefined {
  const text = title ?? params.values.find(([name]) => name === 'task')?.[1];
  const line = text && headlineOf(mask(text));
  if (!line) return undefined;
  const characters = [...line.slice(0, 2 * MAX_TITLE + 1)];
  return characters.length > MAX_TITLE ? `${characters.slice(0, MAX_TITLE - 1).join('')}…` : line;
}
