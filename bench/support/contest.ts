import { interleaved } from './measure.ts';
import { perStep, type Shape } from './shapes.ts';

/** Gives a way to time one whole process that runs so many steps. */
export type Contestant = (shape: Shape, count: number) => () => number;

export interface Times {
  readonly oneStep: number;
  readonly chain: number;
  readonly 'fan-out': number;
}

const STEPS = 200;

/** Each contestant's time for a one-step run, and per step in each shape, from runs that all take turns. */
export async function contest<Name extends string>(
  repeats: number,
  contestants: Record<Name, Contestant>,
): Promise<Record<Name, Times>> {
  const entries = Object.entries<Contestant>(contestants);
  const round = (times: number, shape: Shape, count: number): Promise<Record<string, number>> =>
    interleaved(times, Object.fromEntries(entries.map(([name, time]) => [name, time(shape, count)])));
  // The first run makes the store, and Reprise's code cache.
  await round(1, 'chain', 1);
  const one = await round(repeats * 4, 'chain', 1);
  const chain = await round(repeats, 'chain', STEPS);
  const fanOut = await round(repeats, 'fan-out', STEPS);
  const timesOf = (name: string): Times => {
    const oneStep = one[name] ?? Number.NaN;
    const each = (whole = Number.NaN): number => perStep(whole, oneStep, STEPS);
    return { oneStep, chain: each(chain[name]), 'fan-out': each(fanOut[name]) };
  };
  return Object.fromEntries(entries.map(([name]) => [name, timesOf(name)])) as Record<Name, Times>;
}
