import { useEffect, useEffectEvent, useState } from 'react';
import { useSearchParams } from 'react-router';
import { useSettled } from './settled.ts';

interface FilterInput {
  readonly value: string;
  readonly onChange: (event: { target: { value: string } }) => void;
}

/**
 * Gives the props of the field for each of a list's filters, by its name in the URL. What is typed goes into the URL
 * after a pause, for all fields at once, and returns the list to its first page.
 */
export function useFilters(): (name: string) => FilterInput {
  const [params, setParams] = useSearchParams();
  const applied = (name: string): string => params.get(name) ?? '';
  const [draft, setDraft] = useState<Readonly<Record<string, string>>>();
  const settled = useSettled(draft);
  const apply = useEffectEvent((typed: Readonly<Record<string, string>>) => {
    const all = Object.entries({ ...Object.fromEntries(params), ...typed, page: '', cursor: '' });
    setParams(
      all.filter(([, value]) => value !== ''),
      { replace: true },
    );
  });
  useEffect(() => {
    if (settled) apply(settled);
  }, [settled]);
  if (draft && Object.entries(draft).every(([name, value]) => value === applied(name))) setDraft(undefined);
  return (name) => ({
    value: draft?.[name] ?? applied(name),
    onChange: ({ target }) => setDraft({ ...draft, [name]: target.value }),
  });
}
