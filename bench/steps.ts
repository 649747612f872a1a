import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';

function commands(count: number): object[] {
  return Array.from({ length: count }, (_, index) => ({ id: `s${index}`, run: 'true' }));
}

/** What the engine adds to a run, and to each step. */
export function steps({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    scratch.workflow('one', { steps: commands(1) });
    scratch.workflow('chain', { type: 'chain', steps: commands(200) });
    scratch.workflow('fan', { steps: commands(200) });
    const start = (name: string) => (): number => scratch.timeCommand('start', name);
    // The first start makes the store and the code cache.
    start('one')();
    scratch.timeFloor('chain', 1);

    const short = await interleaved(repeats * 4, {
      node: (): number => scratch.timeNode('-e', '0'),
      one: start('one'),
      floor: (): number => scratch.timeFloor('chain', 1),
    });
    const long = await interleaved(repeats, {
      chain: start('chain'),
      floorChain: (): number => scratch.timeFloor('chain', 200),
      fan: start('fan'),
      floorFan: (): number => scratch.timeFloor('fan-out', 200),
    });
    const perStep = (name: string, ours: number, floor: number, atMost?: number): Figure => {
      const [step, floorStep] = [(ours - short.one) / 199, (floor - short.floor) / 199];
      return { name, value: step / floorStep, unit: '× floor', atMost, detail: `${ms(step)} against ${ms(floorStep)}` };
    };
    return [
      {
        name: 'One-step run, whole process',
        value: short.one / short.node,
        unit: '× node -e 0',
        atMost: 3.5,
        detail: `${ms(short.one)} against ${ms(short.node)}`,
      },
      perStep('Chain of 200, per step', long.chain, long.floorChain, 1.8),
      perStep('Fan-out of 200, per step', long.fan, long.floorFan),
    ];
  });
}
