import type { DoPlan } from '../../services/do/plan.ts';
import type { DoPlanView } from '../schemas/do.ts';

export function doPlanView({ root, text, choices, doubts, uncommitted }: DoPlan): DoPlanView {
  return { repository: root, spec: text, choices: [...choices], doubts: [...doubts], uncommitted: [...uncommitted] };
}
