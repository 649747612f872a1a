import { useEffect, useEffectEvent, useState } from 'react';
import { useSearchParams } from 'react-router';
import { useSettled } from './settled.ts';

interface Filter {
  /** What the list is filtered by. It is kept in the URL. */
  readonly applied: string;
  readonly input: { readonly value: string; readonly onChange: (event: { target: { value: string } }) => void };
}

/** A filter as it is typed. Applying it returns to the list's first page. */
export function useFilter(): Filter {
  const [params, setParams] = useSearchParams();
  const applied = params.get('q') ?? '';
  const [draft, setDraft] = useState<string>();
  const settled = useSettled(draft);
  const apply = useEffectEvent((q: string) => {
    const kept = [...params].filter(([key]) => !['q', 'page', 'cursor'].includes(key));
    setParams(q ? [...kept, ['q', q]] : kept, { replace: true });
  });
  useEffect(() => {
    if (settled !== undefined) apply(settled);
  }, [settled]);
  if (draft === applied) setDraft(undefined);
  return { applied, input: { value: draft ?? applied, onChange: (event) => setDraft(event.target.value) } };
}
