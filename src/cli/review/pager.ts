import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { printStyled } from '../print/output.ts';

/** Shows a text, through the user's pager if it is taller than the screen. Returns whether it was that tall. */
export async function page(text: string): Promise<boolean> {
  const isTall = heightOf(text) + 2 > (process.stdout.rows || 24);
  if (!isTall || !(await throughPager(text))) printStyled(text);
  return isTall;
}

/** A paragraph of a plan is often one long line, which takes many rows. */
function heightOf(text: string): number {
  const columns = process.stdout.columns || 80;
  const lines = stripVTControlCharacters(text).split('\n');
  return lines.reduce((rows, line) => rows + Math.max(1, Math.ceil(line.length / columns)), 0);
}

async function throughPager(text: string): Promise<boolean> {
  const { PAGER = 'less', LESS = '' } = process.env;
  if (PAGER === '') return false;
  // `$` ends the prompt, so that the user's own options can follow.
  const env = { ...process.env, LESS: `-R -PsSpace for more, q to decide$ ${LESS}` };
  const pager = spawn('/bin/sh', ['-c', PAGER], { env, stdio: ['pipe', 'inherit', 'ignore'] });
  // A pager may be left before it has read everything.
  pager.stdin.on('error', () => {}).end(`${text}\n`);
  // Ctrl-C in a pager reaches this process too, and is not meant for it.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  try {
    const code = await new Promise<number | null>((resolve, reject) => pager.on('exit', resolve).on('error', reject));
    return code !== 126 && code !== 127;
  } finally {
    process.off('SIGINT', ignore);
  }
}
