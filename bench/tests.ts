import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';

const CASES = 100;

/** A file of tests, against one real run of the same workflow. */
export function tests({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    scratch.workflow('flow', {
      type: 'chain',
      steps: [
        { id: 'fetch', run: 'echo one', output: 'FOUND', retry_policy: { limit: 1, interval_sec: 60 } },
        { id: 'build', run: 'echo "$FOUND"' },
        { id: 'send', run: 'true' },
      ],
    });
    const cases = Array.from({ length: CASES }, (_, index) => ({
      name: `case ${index}`,
      mocks: { fetch: { results: [{ exit_code: 1 }, { stdout: `found ${index}` }] } },
      expect: { status: 'succeeded', steps: { build: { called_with: { env: { FOUND: `found ${index}` } } } } },
    }));
    scratch.workflow('flow.test', { default_mock: {}, cases });
    // The first start makes the store and the code cache.
    scratch.timeCommand('start', 'flow');
    const { test, start } = await interleaved(repeats, {
      test: (): number => scratch.timeCommand('test', 'flow'),
      start: (): number => scratch.timeCommand('start', 'flow'),
    });
    const detail = `${ms(test)} against ${ms(start)}`;
    return [{ name: `${CASES} cases, whole process`, value: test / start, unit: '× start', atMost: 10, detail }];
  });
}
