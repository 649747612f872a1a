import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure, Options } from './support/figure.ts';
import { interleaved, ms } from './support/measure.ts';
import { inScratch } from './support/scratch.ts';

const LAUNCHES = 30;
const SETTINGS = { outside: false, open: true, limited: { network: ['example.test'] } };

/** What the sandbox adds to a launch, for a home with the stores, caches and clutter of a developer's. */
export function sandbox({ repeats }: Options): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    const home = join(scratch.dir, 'user');
    const clutter = Array.from({ length: 40 }, (_, index) => `folder-${index}`);
    for (const dir of ['.ssh', '.aws', '.config/gh', '.claude', '.cache', '.npm', 'project', ...clutter])
      mkdirSync(join(home, dir), { recursive: true });
    writeFileSync(join(home, '.npmrc'), '//registry.example.test/:_authToken=made-up\n');
    scratch.env.HOME = home;
    for (const [name, setting] of Object.entries(SETTINGS)) {
      const steps = Array.from({ length: LAUNCHES }, () => ({ run: 'true', sandbox: setting }));
      scratch.workflow(name, { type: 'chain', working_dir: join(home, 'project'), steps });
    }
    const times = await interleaved(repeats, {
      node: (): number => scratch.timeNode('-e', '0'),
      outside: (): number => scratch.timeCommand('start', 'outside'),
      open: (): number => scratch.timeCommand('start', 'open'),
      limited: (): number => scratch.timeCommand('start', 'limited'),
    });
    return (['open', 'limited'] as const).map((network) => {
      const added = (times[network] - times.outside) / LAUNCHES;
      return {
        name: `Added to a launch by the sandbox, network ${network}`,
        value: added / times.node,
        unit: '× node -e 0',
        atMost: 1,
        detail: `${ms(added)} against ${ms(times.node)}`,
      };
    });
  });
}
