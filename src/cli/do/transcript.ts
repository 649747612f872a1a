import { isTerminal, painterFor } from '../print/colour.ts';
import { printStyled } from '../print/output.ts';
import { SPINNER } from '../print/progress.ts';
import { oneLine } from '../print/safe-text.ts';

/** Lines that stay, and at a terminal one more below them, which says what is going on now. */
export class Transcript {
  readonly paint = painterFor(process.stdout);
  private readonly isLive = isTerminal(process.stdout) && !process.env.DISABLE_PROGRESS;
  private hasStatus = false;
  private frame = 0;

  /** The lines must be safe for a terminal already. */
  add(lines: readonly string[]): void {
    if (lines.length === 0) return;
    this.clearStatus();
    printStyled(lines.join('\n'));
  }

  /** Wrapping is off meanwhile, so that it takes one row whatever its length, and can be erased. */
  showStatus(text: string): void {
    if (!this.isLive) return;
    this.frame += 1;
    const spinner = this.paint('cyan', SPINNER.charAt(this.frame % SPINNER.length));
    process.stdout.write(`\r\x1b[?7l${spinner} ${this.paint('dim', oneLine(text))}\x1b[K\x1b[?7h`);
    this.hasStatus = true;
  }

  clearStatus(): void {
    if (this.hasStatus) process.stdout.write('\r\x1b[K');
    this.hasStatus = false;
  }
}
