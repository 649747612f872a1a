import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';

const STEPS = 200;

/** A traced run whose collector never answers, against the same run with no tracing. */
export function tracing({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    const silent = createServer((socket) => socket.on('error', () => {}).unref()).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const endpoint = `http://127.0.0.1:${(silent.address() as AddressInfo).port}/v1/traces`;
    const chain = { type: 'chain', steps: Array.from({ length: STEPS }, () => ({ run: 'true' })) };
    scratch.workflow('plain', chain);
    scratch.workflow('traced', { ...chain, otel: { enabled: true, endpoint, timeout: '1s' } });
    // The first start makes the store and the code cache.
    scratch.timeCommand('start', 'plain');
    const { plain, traced } = await interleaved(repeats, {
      plain: (): number => scratch.timeCommand('start', 'plain'),
      async traced(): Promise<number> {
        const elapsed = scratch.timeCommand('start', 'traced');
        // The exporter must have given up, or it would slow the next run.
        await sleep(3000);
        return elapsed;
      },
    });
    silent.close();
    const detail = `${ms(traced)} against ${ms(plain)}`;
    const name = `chain of ${STEPS}, with a collector that never answers`;
    return [{ name, value: traced / plain, unit: '× untraced', atMost: 1.3, detail }];
  });
}
