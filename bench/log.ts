import type { LogBytes, LogMatches } from '../src/api/schemas/logs.ts';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';
import { type Served, timed, withServer } from './support/server.ts';

const SIZES = { small: 2 ** 20, medium: 2 ** 27, huge: 2 ** 30 };
const LINE = 'compiling module 1234 of a very large project, with all of its options, ok';
const JUMPS = 50;

/** A step writes a log of 1 GB, which is then opened, scrolled, searched and downloaded through the API. */
export function log({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    for (const [name, size] of Object.entries(SIZES)) {
      scratch.workflow(name, { steps: [{ id: 'talk', run: `yes '${LINE}' | head -c ${size}; echo needle` }] });
      scratch.timeCommand('start', '-q', '--run-id', 'r', name);
    }
    return withServer(scratch, async (server) => {
      const scroll = await interleaved(repeats, {
        small: (): Promise<number> => openAndScroll(server, 'small'),
        huge: (): Promise<number> => openAndScroll(server, 'huge'),
      });
      const medium = await readThrough(server, 'medium');
      const huge = await readThrough(server, 'huge');
      return [
        {
          name: 'Opening and scrolling a 1 GB log',
          value: scroll.huge / scroll.small,
          unit: '× a 1 MB log',
          atMost: 2,
          detail: `${ms(scroll.huge)} against ${ms(scroll.small)} a request`,
        },
        {
          name: "Server's peak memory, searching and downloading it",
          value: huge.peak / medium.peak,
          unit: '× a 128 MB log',
          atMost: 1.3,
          detail: `${huge.peak.toFixed(0)} MB against ${medium.peak.toFixed(0)} MB`,
        },
        { name: 'Searching all of it', value: huge.searchMs / 1000, unit: 's' },
      ];
    });
  });
}

function pathOf(name: keyof typeof SIZES): string {
  return `/dag-runs/${name}/r/steps/talk/log`;
}

async function openAndScroll(server: Served, name: keyof typeof SIZES): Promise<number> {
  const total = await timed(async () => {
    const { content, size } = await server.json<LogBytes>(`${pathOf(name)}/bytes`);
    if (!content.endsWith('needle\n') || size < SIZES[name]) throw new Error(`the ${name} log is incomplete`);
    for (let jump = 1; jump < JUMPS; jump += 1) {
      await server.json(`${pathOf(name)}/bytes?align=true&from=${Math.floor((size * jump) / JUMPS)}`);
    }
  });
  return total / JUMPS;
}

async function readThrough(server: Served, name: keyof typeof SIZES): Promise<{ peak: number; searchMs: number }> {
  let peak = 0;
  let isReading = true;
  const watching = (async (): Promise<void> => {
    while (isReading) {
      peak = Math.max(peak, (await server.usage()).megabytes);
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  })();
  let found = 0;
  const searchMs = await timed(async () => {
    for (let from: number | undefined = 0; from !== undefined; ) {
      const page: LogMatches = await server.json(`${pathOf(name)}/search?q=needle&from=${from}`);
      found += page.matches.length;
      from = page.next;
    }
  });
  let received = 0;
  for await (const chunk of (await server.get(`${pathOf(name)}/download`)).body ?? []) received += chunk.length;
  isReading = false;
  await watching;
  if (found !== 1 || received < SIZES[name]) throw new Error(`the ${name} log was not read to its end`);
  return { peak, searchMs };
}
