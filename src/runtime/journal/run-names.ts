import type { RunRow, Store } from '../../store/store.ts';
import { fitsQualifier, fullName, parseName, tagOf } from '../../workflow/full-name.ts';
import { hasFileNamed } from '../definition/directory.ts';
import { ambiguousName, ownRepository } from '../definition/lookup.ts';
import type { Host } from '../host/host.ts';

/**
 * The full name of the runs that a typed name means, in the order in which workflows are looked for. With an id, only
 * the workflows that have such a run count. Each interface calls this once, and all below it takes full names.
 */
export async function resolveRunName(
  { store, host }: { readonly store: Store; readonly host: Host },
  typed: string,
  id?: string,
  { tag: own }: { readonly tag?: string } = ownRepository(host) ?? {},
): Promise<string> {
  if (tagOf(typed)) return typed;
  const { name, qualifier } = parseName(typed);
  const exists = async (tag: string | undefined): Promise<boolean> => {
    const full = fullName(name, tag);
    if (id !== undefined) return (await store.findRun(full, id)) !== undefined;
    return (await store.listRuns({ name: full, limit: 1 })).length > 0 || hasFileNamed(host, full);
  };
  if (qualifier === undefined && own && (await exists(own))) return fullName(name, own);
  if (fitsQualifier(undefined, qualifier) && (await exists(undefined))) return name;
  // Every repository has the built-in `do`, so `stop do` never reaches into another.
  if (typed === 'do' && own && id === undefined) return fullName(name, own);

  const found = (await store.namesStartingWith(`${name}@`, id)).filter((each) =>
    fitsQualifier(tagOf(each.name), qualifier),
  );
  if (found.length <= 1) return found[0]?.name ?? typed;
  const suffix = id === undefined ? '' : `:${id}`;
  throw ambiguousName(
    typed + suffix,
    found.map((each) => ({ name: each.name + suffix, root: each.project })),
  );
}

/** The main checkout of the repository that the run's workflow belongs to, if it belongs to one. */
export function repositoryOfRun({ name, project }: Pick<RunRow, 'name' | 'project'>): string | undefined {
  return tagOf(name) && project;
}
