import type { Scratch } from './scratch.ts';

export type Shape = 'chain' | 'fan-out';

/** Saves a workflow of so many steps that do nothing, and returns how to time a run of it. */
export function timeSteps(scratch: Scratch, shape: Shape, count: number): () => number {
  const name = `${shape}-${count}`;
  const steps = Array.from({ length: count }, (_, index) => ({ id: `s${index}`, run: 'true' }));
  scratch.workflow(name, { type: shape === 'chain' ? 'chain' : 'graph', steps });
  return (): number => scratch.timeCommand('start', name);
}

/** Takes away what a run costs whatever its length. */
export function perStep(whole: number, oneStep: number, count: number): number {
  return (whole - oneStep) / (count - 1);
}
