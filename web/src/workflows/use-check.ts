import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Validation } from '../../../src/api/schemas/workflows.ts';
import { send } from '../api/client.ts';
import { useSettled } from '../components/settled.ts';

export type Findings = Omit<Validation, 'valid'>;

/** What the server makes of the text in the editor. */
export type Check =
  | { readonly state: 'done'; readonly findings: Findings }
  /** The findings are those of an earlier text. */
  | { readonly state: 'pending'; readonly findings: Findings }
  | { readonly state: 'failed'; readonly error: Error; readonly retry: () => void };

/** Checks edits as they are typed. With none, the findings are those of the saved file. */
export function useCheck(fileName: string, saved: Findings, edited: string | undefined): Check {
  const settled = useSettled(edited);
  const { data, error, isPlaceholderData, refetch } = useQuery({
    queryKey: ['/dags/validate', fileName, settled],
    queryFn: () => send<Validation>('POST', '/dags/validate', { spec: settled, name: fileName }),
    placeholderData: keepPreviousData,
    enabled: settled !== undefined,
    gcTime: 0,
  });
  if (edited === undefined) return { state: 'done', findings: saved };
  if (error) return { state: 'failed', error, retry: () => void refetch() };
  const isCurrent = data !== undefined && !isPlaceholderData && settled === edited;
  return { state: isCurrent ? 'done' : 'pending', findings: data ?? saved };
}
