import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

/** The headless shell is the same browser without its window, and needs about half the processor time. */
const NAMES = ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome'];

/** Starts the Chromium that `REPRISE_CHROMIUM` names, or else the one on `PATH`. */
export function launchChromium(): Promise<Browser> {
  const { REPRISE_CHROMIUM, PATH = '' } = process.env;
  const onPath = NAMES.flatMap((name) => PATH.split(delimiter).map((dir) => join(dir, name)));
  const executablePath = REPRISE_CHROMIUM || onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error('Chromium is not on PATH: install it, or set REPRISE_CHROMIUM to its path');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
