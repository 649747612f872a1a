import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { launchChromium } from '../scripts/chromium.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, median, ms } from './support/measure.ts';
import { inScratch, type Scratch } from './support/scratch.ts';
import { type Served, timed, withServer } from './support/server.ts';

/** Lines of diff, half of them removed and half added, in one file. */
const SIZES = { small: 2000, huge: 20_000 };
type Size = keyof typeof SIZES;

const FRAMES = 120;
/** 7,200 pixels a second at 60 frames: a hard fling. */
const PIXELS_A_FRAME = 120;
const REREADS = 40;

/** An agent rewrites every line of a file, and Chromium opens and scrolls the review. */
export function diff({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    for (const size of ['small', 'huge'] as const) startReview(scratch, size);
    return withServer(scratch, async (server) => {
      const browser = await launchChromium();
      try {
        const page = await browser.newPage({ extraHTTPHeaders: { Authorization: `Bearer ${server.token}` } });
        await open(page, server, 'small');
        const times = await interleaved(repeats, {
          openSmall: (): Promise<number> => open(page, server, 'small'),
          scrollSmall: (): Promise<number> => scroll(page),
          openHuge: (): Promise<number> => open(page, server, 'huge'),
          scrollHuge: (): Promise<number> => scroll(page),
        });
        const [first, later] = [await reread(server), await reread(server)];
        const ratio = (name: string, huge: number, small: number): Figure => ({
          name,
          value: huge / small,
          unit: '× 2,000 lines',
          atMost: 2,
          detail: `${ms(huge)} against ${ms(small)}`,
        });
        return [
          ratio('Opening a 20,000-line diff', times.openHuge, times.openSmall),
          ratio('Scrolling it, a frame at the 95th percentile', times.scrollHuge, times.scrollSmall),
          {
            name: `Server's memory, serving it ${REREADS} more times`,
            value: later / first,
            unit: `× the first ${REREADS}`,
            atMost: 1.3,
            detail: `${later.toFixed(0)} MB against ${first.toFixed(0)} MB`,
          },
        ];
      } finally {
        await browser.close();
      }
    });
  });
}

function startReview(scratch: Scratch, size: Size): void {
  const dir = join(scratch.dir, size);
  const source = (call: string): string =>
    Array.from(
      { length: SIZES[size] / 2 },
      (_, at) => `export const value${at} = ${call}('key ${at}', ${at} * 2);\n`,
    ).join('');
  mkdirSync(dir);
  writeFileSync(join(dir, 'values.ts'), source('lookUp'));
  writeFileSync(`${dir}.ts`, source('compute'));
  const commit = 'git init -q; git add .; git -c user.name=bench -c user.email=bench@example.com commit -qm start';
  execFileSync('sh', ['-ec', commit], { cwd: dir, env: scratch.env });
  writeFileSync(`${dir}.sh`, `#!/bin/sh\ncp ../${size}.ts values.ts\n`, { mode: 0o755 });
  scratch.workflow(size, {
    working_dir: dir,
    harnesses: { agent: { binary: `${dir}.sh` } },
    steps: [
      { id: 'work', action: 'harness.run', with: { provider: 'agent', prompt: 'Rewrite it.' } },
      {
        id: 'review',
        depends: 'work',
        action: 'human.task',
        with: {
          prompt: 'Well?',
          push_back: { rewind_to: 'work', form: { type: 'object', properties: { feedback: { type: 'string' } } } },
        },
      },
    ],
  });
  scratch.timeCommand('start', '-q', '--run-id', 'r', size);
}

/** From the address to the first lines in their colours. */
function open(page: Page, { url }: Served, size: Size): Promise<number> {
  return timed(async () => {
    await page.goto(`${url}/dag-runs/${size}/r/actions`);
    await page.evaluate(`(async () => {
      while (!document.querySelector('[data-token]')) await new Promise(requestAnimationFrame);
    })()`);
  });
}

/** It starts a third of the way down, among lines that have not been drawn yet. */
async function scroll(page: Page): Promise<number> {
  const frames = await page.evaluate<number[]>(`(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    scrollTo(0, document.documentElement.scrollHeight / 3);
    const times = [await frame()];
    while (times.length <= ${FRAMES}) {
      scrollBy(0, ${PIXELS_A_FRAME});
      times.push(await frame());
    }
    if (!document.elementFromPoint(innerWidth / 2, innerHeight / 2).closest('.diff-row')) throw new Error('a blank page');
    return times.slice(1).map((time, index) => time - times[index]);
  })()`);
  return frames.sort((a, b) => a - b)[Math.floor(FRAMES * 0.95)] ?? Number.NaN;
}

async function reread(server: Served): Promise<number> {
  const megabytes: number[] = [];
  for (let count = 0; count < REREADS; count += 1) {
    await server.json('/dag-runs/huge/r/reviews/change?step=review&to=1');
    megabytes.push((await server.usage()).megabytes);
  }
  return median(megabytes);
}
