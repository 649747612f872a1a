import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure } from './support/figure.ts';
import { inScratch, type Scratch } from './support/scratch.ts';

const MB = 1_000_000;

const event = (fields: object): string => JSON.stringify({ session_id: 's', ...fields });
const message = event({ type: 'assistant', message: { content: [{ type: 'text', text: 'word '.repeat(2000) }] } });
const finish = `echo; echo '${event({ type: 'result', result: 'done' })}'`;

/** Shell text that prints `$BYTES` bytes. */
const outputs = {
  'plain lines': 'yes "a line of plain text" | head -c $BYTES',
  events: `yes '${message}' | head -c $BYTES; ${finish}`,
  'one line': `echo '${event({ type: 'system' })}'; printf '{'; head -c $BYTES /dev/zero; ${finish}`,
};

/** Whether memory grows with what a coding agent prints. */
export function agentOutput(): Promise<Figure[]> {
  return inScratch(async (scratch) => {
    mkdirSync(join(scratch.dir, 'bin'));
    scratch.env.PATH = `${join(scratch.dir, 'bin')}:${scratch.env.PATH}`;
    scratch.workflow('agent', {
      log_dir: join(scratch.dir, 'logs'),
      steps: [{ action: 'harness.run', with: { provider: 'claude', prompt: 'Talk.' } }],
    });
    return Object.entries(outputs).flatMap(([shape, script]) => {
      const [small, large] = [memory(scratch, script, 100 * MB), memory(scratch, script, 1000 * MB)];
      return (['engine', 'keeper'] as const).map((part) => ({
        name: `Memory of the ${part}, 1 GB of ${shape}`,
        value: large[part] / small[part],
        unit: '× that for 100 MB',
        atMost: 1.5,
        detail: `${large[part].toFixed(0)} MB against ${small[part].toFixed(0)} MB`,
      }));
    });
  });
}

/** In MB: the engine's peak, and the keeper's size as the agent ends. */
function memory(scratch: Scratch, script: string, bytes: number): { engine: number; keeper: number } {
  const path = (name: string): string => join(scratch.dir, name);
  const agent = `#!/bin/sh\nBYTES=${bytes}\n${script}\nps -o rss= -p $PPID > '${path('keeper')}'\n`;
  writeFileSync(path('bin/claude'), agent, { mode: 0o755 });
  const engine = scratch.peakOfCommand('start', 'agent');
  rmSync(path('logs'), { recursive: true });
  return { engine, keeper: Number(readFileSync(path('keeper'), 'utf8')) / 1024 };
}
