import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure } from './support/figure.ts';
import { inScratch, type Scratch } from './support/scratch.ts';
import { withServer } from './support/server.ts';

const MB = 1_000_000;

/** Whether memory follows the number of outputs, and stays flat however long a line of a log is. */
export async function memory(): Promise<Figure[]> {
  return [await inScratch(async (scratch) => chainOfOutputs(scratch)), ...(await longLine())];
}

function chainOfOutputs(scratch: Scratch): Figure {
  const peakAt = (count: number): number => {
    const steps = Array.from({ length: count }, (_, index) => ({
      action: 'log.write',
      with: { message: `m${index}` },
      output: `V${index}`,
    }));
    scratch.workflow('outputs', { type: 'chain', steps });
    return scratch.peakOfCommand('start', '-q', 'outputs');
  };
  const one = peakAt(1);
  const [short, long] = [peakAt(2000) - one, peakAt(6000) - one];
  return {
    name: 'Memory of a chain of 6,000 outputs, per step',
    value: long / 6000 / (short / 2000),
    unit: '× at 2,000',
    atMost: 1.2,
    detail: `${long.toFixed(0)} MB against ${short.toFixed(0)} MB, above one step`,
  };
}

async function longLine(): Promise<Figure[]> {
  const short = await inScratch((scratch) => peaksWithLine(scratch, 50 * MB));
  const long = await inScratch((scratch) => peaksWithLine(scratch, 200 * MB));
  return Object.entries(long).map(([part, peak]) => ({
    name: `Memory with a line of 200 MB: ${part}`,
    value: peak / Number(short[part]),
    unit: '× at 50 MB',
    atMost: 1.5,
    detail: `${peak.toFixed(0)} MB against ${short[part]?.toFixed(0)} MB`,
  }));
}

/** The step's line is masked as it is written, and then searched for `continue_on`. Sizes are in MB. */
async function peaksWithLine(scratch: Scratch, bytes: number): Promise<Record<string, number>> {
  const name = 'line';
  scratch.env.TOKEN = 'a-secret-to-mask';
  const run = `head -c ${bytes} /dev/zero | tr '\\0' x; echo needle; ps -o rss= -p $PPID > ~/keeper; false`;
  scratch.workflow(name, {
    secrets: [{ name: 'KEY', provider: 'env', key: 'TOKEN' }],
    steps: [{ id: 'talk', run, continue_on: { output: ['needle'], mark_success: true } }],
  });
  return {
    start: scratch.peakOfCommand('start', '--run-id', 'r', name),
    'the keeper': Number(readFileSync(join(scratch.dir, 'keeper'), 'utf8')) / 1024,
    status: scratch.peakOfCommand('status', name),
    logs: scratch.peakOfCommand('logs', name),
    'the server': await serverPeak(scratch, `/dag-runs/${name}/r/steps/talk/log`),
  };
}

async function serverPeak(scratch: Scratch, path: string): Promise<number> {
  return withServer(scratch, async (server) => {
    for (const request of [
      '?tail=1',
      '?head=1',
      '?offset=2',
      '/bytes?align=true&from=1',
      '/search?q=needle',
      '/download',
    ]) {
      await (await server.get(path + request)).body?.pipeTo(new WritableStream());
    }
    return (await server.usage()).peakMegabytes;
  });
}
