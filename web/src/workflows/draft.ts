import { useEffect, useState, useSyncExternalStore } from 'react';
import { useSession } from '../api/session.ts';

/** Edits to one version of a file. */
export interface Draft {
  readonly version: string;
  readonly text: string;
}

function prefixFor(user: string): string {
  return `reprise.draft ${JSON.stringify([document.baseURI, user])} `;
}

/** The files in which this user has unsaved edits, in this tab. */
export function unsavedFiles(user: string): string[] {
  const prefix = prefixFor(user);
  return Object.keys(sessionStorage).flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
}

const listeners = new Set<() => void>();

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Whether the user has unsaved edits in this file. It follows a save that ends while a dialog is open. */
export function useHasDraft(fileName: string): boolean {
  const { name } = useSession();
  return useSyncExternalStore(subscribe, () => unsavedFiles(name).includes(fileName));
}

/** Unsaved edits follow their file to a new name, and go when it is deleted. */
export function moveDraft(user: string, from: string, to: string | undefined): void {
  const prefix = prefixFor(user);
  const draft = sessionStorage.getItem(prefix + from);
  sessionStorage.removeItem(prefix + from);
  if (draft && to) sessionStorage.setItem(prefix + to, draft);
}

/** A user's unsaved edits. They outlive a reload and a visit to another page, and the browser asks before it closes on them. */
export function useDraft(fileName: string): [Draft | undefined, (draft?: Draft) => void] {
  const key = prefixFor(useSession().name) + fileName;
  const [draft, setDraft] = useState<Draft | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? undefined,
  );
  useEffect(() => {
    if (draft) sessionStorage.setItem(key, JSON.stringify(draft));
    else sessionStorage.removeItem(key);
    for (const listener of listeners) listener();
    if (!draft) return;
    const ask = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', ask);
    return () => removeEventListener('beforeunload', ask);
  }, [key, draft]);
  return [draft, setDraft];
}
