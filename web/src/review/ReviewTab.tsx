import type { ReactNode } from 'react';
import { useRun } from '../run/context.ts';

export function ReviewTab(): ReactNode {
  return <p>{useRun().path}</p>;
}
