import { diagnose } from '../../services/setup/doctor.ts';
import type { Invocation } from '../invocation.ts';
import { painterFor } from '../print/colour.ts';
import { printJson, printStyled } from '../print/output.ts';
import { oneLine } from '../print/safe-text.ts';

const MARKS = { ok: ['green', '✓'], warning: ['yellow', '!'], problem: ['red', '✗'] } as const;

export async function doctor({ host, flags }: Invocation): Promise<number> {
  const checks = await diagnose(host, '.');
  const paint = painterFor(process.stdout);
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.map(({ name, status, message }) => {
    const [colour, mark] = MARKS[status];
    return `${paint(colour, mark)} ${name.padEnd(width)}  ${oneLine(message)}`;
  });
  if (flags.has('json')) printJson({ checks });
  else printStyled(lines.join('\n'));
  return checks.some(({ status }) => status === 'problem') ? 1 : 0;
}
