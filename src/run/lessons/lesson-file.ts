import { load } from 'js-yaml';
import { Failure, messageOf } from '../../values/failure.ts';
import { isObject, type Json } from '../../values/json.ts';
import type { Lesson } from './lessons.ts';

// A lesson's file is Markdown, with its paths in YAML front matter. It names no author, run or time: git has those, and
// two runs that learn the same lesson then add the same file, which is no conflict.

export const MAX_LESSON_BYTES = 4096;

const FRONT_MATTER = /^---[ \t]*\n(.*?)^---[ \t]*$/ms;

/** A lesson in the one form that is stored. Throws if there is nothing to keep, or a path cannot be meant. */
export function normalLesson({ text, paths = [] }: Lesson): Lesson {
  const trimmed = text.replace(/\r\n?/g, '\n').trim();
  if (trimmed === '') throw new Failure('it has no text');
  if (trimmed.includes('\0')) throw new Failure('it holds a null byte; save it as UTF-8 text');
  const scope = [...new Set(paths.map((path) => path.trim().replace(/^(\.?\/)+|\/+$/g, '')))].sort();
  const outside = scope.find((path) => path.split('/').includes('..'));
  if (outside) throw new Failure(`its path "${outside}" must count from the repository's root`);
  const isEverywhere = scope.length === 0 || scope.some((path) => path === '' || path === '.');
  return { text: trimmed, ...(!isEverywhere && { paths: scope }) };
}

export function formatLesson({ text, paths }: Lesson): string {
  const scope = paths ? ['paths:', ...paths.map((path) => `  - ${JSON.stringify(path)}`)] : [];
  // Text that begins with a rule would be read as front matter.
  const head = paths || text.startsWith('---') ? ['---', ...scope, '---', ''] : [];
  return [...head, text, ''].join('\n');
}

/** Reads a lesson's file, whether Reprise or a person wrote it. Throws with the reason if it cannot. */
export function parseLesson(content: string): Lesson {
  const text = content.replace(/\r\n?/g, '\n').trimStart();
  if (!/^---[ \t]*\n/.test(text)) return normalLesson({ text });
  const [whole, head] = FRONT_MATTER.exec(text) ?? [];
  if (whole === undefined || head === undefined) throw new Failure('its front matter has no closing "---"');
  return normalLesson({ text: text.slice(whole.length), paths: pathsIn(head) });
}

function pathsIn(frontMatter: string): string[] {
  const fields = yamlIn(frontMatter) ?? {};
  if (!isObject(fields)) throw new Failure('its front matter must be a mapping, such as "paths: [src]"');
  // A misspelt key would make the lesson hold everywhere.
  const unknown = Object.keys(fields).find((key) => key !== 'paths');
  if (unknown) throw new Failure(`its front matter has the key "${unknown}", and only "paths" is known`);
  const paths = [fields.paths ?? []].flat();
  if (!paths.every((path) => typeof path === 'string')) throw new Failure('its "paths" must be a list of strings');
  return paths;
}

function yamlIn(text: string): Json | undefined {
  try {
    return /^\s*[^\s#]/m.test(text) ? (load(text) as Json) : undefined;
  } catch (error) {
    throw new Failure(`its front matter is not valid YAML: ${messageOf(error).split('\n')[0]}`);
  }
}
