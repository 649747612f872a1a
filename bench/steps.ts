import { contest } from './support/contest.ts';
import type { Figure, Options } from './support/figure.ts';
import { ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';
import { timeSteps } from './support/shapes.ts';

/** What the engine adds to a run, and to each step. */
export function steps({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    const { reprise, floor, node } = await contest(repeats, {
      reprise: (shape, count): (() => number) => timeSteps(scratch, shape, count),
      floor: (shape, count) => (): number => scratch.timeFloor(shape, count),
      node: () => (): number => scratch.timeNode('-e', '0'),
    });
    const ratio = (name: string, ours: number, theirs: number, unit: string, atMost: number): Figure => ({
      name,
      value: ours / theirs,
      unit,
      atMost,
      detail: `${ms(ours)} against ${ms(theirs)}`,
    });
    return [
      ratio('One-step run, whole process', reprise.oneStep, node.oneStep, '× node -e 0', 4),
      ratio('Chain of 200, per step', reprise.chain, floor.chain, '× floor', 1.6),
      ratio('Fan-out of 200, per step', reprise['fan-out'], floor['fan-out'], '× floor', 1.3),
    ];
  });
}
