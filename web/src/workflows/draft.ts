import { useEffect, useState } from 'react';

/** Edits to one version of a file. */
export interface Draft {
  readonly version: string;
  readonly text: string;
}

/** Unsaved edits. They outlive a reload and a visit to another page, and the browser asks before it closes on them. */
export function useDraft(fileName: string): [Draft | undefined, (draft?: Draft) => void] {
  const key = `reprise.draft:${document.baseURI}:${fileName}`;
  const [draft, setDraft] = useState<Draft | undefined>(
    () => JSON.parse(sessionStorage.getItem(key) ?? 'null') ?? undefined,
  );
  useEffect(() => {
    if (!draft) {
      sessionStorage.removeItem(key);
      return;
    }
    sessionStorage.setItem(key, JSON.stringify(draft));
    const ask = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', ask);
    return () => removeEventListener('beforeunload', ask);
  }, [key, draft]);
  return [draft, setDraft];
}
