import { readFileSync, realpathSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { headlineOf } from '../../run/title.ts';
import type { Host } from '../../runtime/host/host.ts';
import { hashOf } from '../../runtime/host/ids.ts';
import { absolutePath } from '../../settings/home.ts';
import { hasCode, messageOf, Refusal } from '../../values/failure.ts';

const MAX_ITEMS = 1000;
/** A task reaches its agent as one argument, which Linux limits to 128 KiB. The rest is for feedback. */
const MAX_TASK_BYTES = 64 * 1024;

/** One piece of a backlog. */
export interface Item {
  /** The same whenever this file or issue is named. */
  readonly key: string;
  /** What a person calls it: `tasks/a.md` or `#12`. */
  readonly label: string;
  readonly task: string;
  readonly title?: string;
  /** It was asked for by its own name or number, and not found by a pattern. */
  readonly isNamed?: boolean;
}

interface ItemContext {
  readonly host: Host;
  readonly root: string;
  /** Where a relative pattern starts. */
  readonly cwd: string;
}

/** With `instruction`, each file is what to apply that to. Without, each file's text is a task. */
export async function fileItems(
  context: ItemContext,
  patterns: readonly string[],
  instruction: string,
): Promise<Item[]> {
  const found = await Promise.all(patterns.map((pattern) => matches(context, pattern)));
  const paths = [...new Set(found.flat())];
  if (paths.length > MAX_ITEMS)
    throw new Refusal('invalid', `${paths.length} files match, and at most ${MAX_ITEMS} can be started at once`);
  const named = new Set(patterns.flatMap((pattern, index) => (isFile(context, pattern) ? (found[index] ?? []) : [])));
  const problems: string[] = [];
  const items = paths.flatMap((path): Item[] => {
    const label = relative(context.cwd, path);
    try {
      const item = instruction ? subjectItem(context, path, instruction) : { key: path, label, task: readTask(path) };
      return [{ ...item, isNamed: named.has(path) }];
    } catch (error) {
      const isEncoding = hasCode(error, 'ERR_ENCODING_INVALID_ENCODED_DATA');
      problems.push(`${label}: ${isEncoding ? 'it is not UTF-8; save it as UTF-8' : messageOf(error)}`);
      return [];
    }
  });
  if (problems.length > 0) throw new Refusal('invalid', [...problems, 'Nothing was started.'].join('\n'));
  return items;
}

function expandHome({ host }: ItemContext, pattern: string): string {
  return pattern.startsWith('~/') ? absolutePath(pattern, host.variables) : pattern;
}

function isFile(context: ItemContext, pattern: string): boolean {
  return statSync(resolve(context.cwd, expandHome(context, pattern)), { throwIfNoEntry: false })?.isFile() === true;
}

async function matches(context: ItemContext, pattern: string): Promise<string[]> {
  const { cwd } = context;
  const { glob } = await import('tinyglobby');
  const written = expandHome(context, pattern);
  // A file's own name may hold a bracket.
  const found = isFile(context, pattern) ? [written] : await glob(written, { cwd, ignore: ['**/node_modules/**'] });
  if (found.length === 0) throw new Refusal('invalid', `no file matches ${pattern} in ${cwd}`);
  return found.sort(new Intl.Collator('en', { numeric: true }).compare).map((path) => realpathSync(resolve(cwd, path)));
}

function readTask(path: string): string {
  checkSize('it', statSync(path).size);
  const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  if (text.includes('\0')) throw new Refusal('invalid', 'it holds NUL bytes; save it as UTF-8 text');
  if (!headlineOf(text)) throw new Refusal('invalid', 'it is empty; write the task in it, or remove it');
  return text.replace(/\r\n?/g, '\n').trim();
}

function subjectItem({ root, cwd }: ItemContext, path: string, instruction: string): Item {
  const file = relative(root, path);
  if (file.startsWith('../')) throw new Refusal('invalid', 'it is outside the repository, where no agent may work');
  const task = `${file}: ${instruction}`;
  return { key: `${path}#${hashOf(instruction).slice(0, 8)}`, label: relative(cwd, path), task };
}

/** The issues of the repository's forge. `instruction` is added to each. */
export async function issueItems(
  { host, root }: ItemContext,
  numbers: readonly number[],
  instruction = '',
): Promise<Item[]> {
  if (numbers.length === 0) return [];
  const forge = await (await import('../../forge/open-forge.ts')).openForge({ cwd: root, variables: host.variables });
  const items: Item[] = [];
  for (const number of new Set(numbers)) {
    const { url, title, body, isOpen } = await forge.issue(number);
    if (!isOpen) throw new Refusal('invalid', `issue #${number} is closed: ${url}`);
    const task = [title, body, instruction].flatMap((part) => part.replaceAll('\r\n', '\n').trim() || []).join('\n\n');
    checkSize(`issue #${number}`, Buffer.byteLength(task));
    items.push({ key: url, label: `#${number}`, title, task, isNamed: true });
  }
  return items;
}

function checkSize(subject: string, bytes: number): void {
  if (bytes > MAX_TASK_BYTES)
    throw new Refusal('invalid', `${subject} is longer than ${MAX_TASK_BYTES / 1024} KiB, the most for a task`);
}
