import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { Notice } from '../components/States.tsx';

/** A notification's link names its round. Whoever follows it late must not take a newer round for that one. */
export function StaleLink({ step, shown }: { step: string; shown: number }): ReactNode {
  const [query] = useSearchParams();
  const linked = Number(query.get('round'));
  if (query.get('step') !== step || !(linked > 0 && linked < shown)) return null;
  return (
    <Notice tone="warning">
      <strong>Your link was for round {linked}.</strong> Round {shown} has replaced it, and is shown here.
    </Notice>
  );
}
