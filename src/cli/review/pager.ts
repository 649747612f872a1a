import { spawn } from 'node:child_process';
import { printStyled } from '../print/output.ts';

/** Shows a text, through the user's pager if it is taller than the screen. Returns whether it was that tall. */
export async function page(text: string): Promise<boolean> {
  const isTall = text.split('\n').length + 2 > (process.stdout.rows || 24);
  if (!isTall || !(await throughPager(text))) printStyled(text);
  return isTall;
}

async function throughPager(text: string): Promise<boolean> {
  const { PAGER = 'less', LESS = '' } = process.env;
  if (PAGER === '') return false;
  const env = { ...process.env, LESS: `-R ${LESS}` };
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
