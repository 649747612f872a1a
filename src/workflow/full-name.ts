/**
 * A workflow of a repository is stored under its full name, `do@shop-3f9a1c`: its own name and its repository's tag. So
 * whatever is keyed by a name is separate for each repository. Any other workflow's full name is its plain name.
 */
const TAG = /@([\w.-]+-[0-9a-f]{6})$/;

/** What people type after `@` for the workflow that is in no repository. */
export const HOME_TAG = 'home';

export function fullName(name: string, tag: string | undefined): string {
  return tag ? `${name}@${tag}` : name;
}

export function shortName(name: string): string {
  return name.replace(TAG, '');
}

export function tagOf(name: string): string | undefined {
  return TAG.exec(name)?.[1];
}

/** The name of the repository's folder, as its tag spells it. */
function folderOf(tag: string): string {
  return tag.slice(0, tag.lastIndexOf('-'));
}

/** `do in shop`, for where the workflows of several repositories meet. */
export function displayName(name: string): string {
  const tag = tagOf(name);
  return tag ? `${shortName(name)} in ${folderOf(tag)}` : name;
}

/** A run as people read it. */
export function runLabel({ name, id }: { readonly name: string; readonly id: string }): string {
  return `${shortName(name)}:${id}`;
}

/** A name as it was typed: `do`, `do@shop`, `do@shop-3f9a1c` or `do@home`. */
export interface TypedName {
  readonly name: string;
  readonly qualifier?: string;
}

export function parseName(typed: string): TypedName {
  const [, name = typed, qualifier] = /^(.+)@([\w.-]+)$/.exec(typed) ?? [];
  return { name, qualifier };
}

/** Whether a workflow with this tag, or with none, may be the one that was meant. */
export function fitsQualifier(tag: string | undefined, qualifier: string | undefined): boolean {
  if (qualifier === undefined) return true;
  return tag ? qualifier === tag || qualifier === folderOf(tag) : qualifier === HOME_TAG;
}
