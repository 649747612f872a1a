import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { command } from './sandbox.ts';

const docs = join(import.meta.dirname, '../../docs');

/** The guide's pages, in the index's order. */
export const guidePages = readFileSync(join(docs, 'README.md'), 'utf8').match(/(?<=\]\(guide\/)[\w-]+/g);

const STAYS_UP = /^reprise (start-all|worker)\b/;
/** A reader takes a while to type these, in which a run has gone on in the background. */
const ONLY_READS = /^reprise (status|inbox|review|schedule)\b/;

/** `…` stands for any part of a line or, alone on its line, for any number of lines. */
export function shows(shown, output) {
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = shown.map((line) => (line === '…' ? '(?:.*\n)*?' : `${line.split('…').map(escaped).join('.*')}\n`));
  return new RegExp(`^${lines.join('')}$`).test(output);
}

/** Does in `~/tour` what a page tells its reader to do. `edit` points the page's files at a stand-in. */
export async function followPage(box, page, edit = (text) => text) {
  box.program('reprise', `exec '${process.execPath}' '${command()}' "$@"`);
  box.write('user/tour/.keep', '');
  const text = readFileSync(join(docs, 'guide', `${page}.md`), 'utf8');
  expect(text).toContain('```console\n$ ');
  for (const [, language, body] of text.matchAll(/^```(\w+)\n(.*?)^```$/gms)) {
    const file = language === 'yaml' && /^# (\S+)\n/.exec(body)?.[1];
    if (file) box.write(join('user', file.startsWith('~/') ? file.slice(2) : `tour/${file}`), edit(body));
    if (language !== 'console') continue;
    for (const example of body.split(/^\$ /m).slice(1)) {
      const [line, ...shown] = example.trimEnd().split('\n');
      await (STAYS_UP.test(line) ? leaveRunning : type)(box, line, shown);
    }
  }
}

const shell = (box, script) => box.spawn(['-c', script], { program: ['sh'], cwd: box.path('user/tour') });

async function type(box, line, shown) {
  const status = shown.some((each) => each.startsWith('Error: ')) ? 1 : 0;
  const check = async () => {
    const { code, stdout } = await shell(box, `exec 2>&1; ${line}`).ended;
    expect(code === status && shows(shown, stdout), `$ ${line}\n${stdout}(exit code ${code})`).toBe(true);
  };
  await (ONLY_READS.test(line) ? vi.waitFor(check, { timeout: 30_000, interval: 200 }) : check());
}

async function leaveRunning(box, line, shown) {
  const onFreePorts = 'export REPRISE_PORT=0 REPRISE_WORKER_HEALTH_PORT=0';
  const { output } = shell(box, `${onFreePorts}; exec ${line} 2>&1`);
  const printed = () => output.stdout.replaceAll(/127\.0\.0\.1:\d+/g, '127.0.0.1:8080');
  await vi.waitFor(() => expect(shows([...shown, '…'], printed()), `$ ${line}\n${printed()}`).toBe(true), 60_000);
}
