import { agentWaitsOf, soonestLimit } from '../../run/agent-waits.ts';
import type { StepNode } from '../../run/node.ts';
import { describeReported } from '../../run/spend.ts';
import type { RunState } from '../../run/state.ts';
import { isActive } from '../../run/status.ts';
import type { LogEntry, Observer } from '../../runtime/host/host.ts';
import { lastActivityOf } from '../../services/logs/last-activity.ts';
import { timeText } from '../../values/time.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { painterFor, statusColours } from './colour.ts';
import { printError } from './output.ts';
import { oneLine } from './safe-text.ts';
import { fineDuration, roughDuration } from './words.ts';

const FRAME_MS = 100;
export const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const MARKS: Partial<Record<StepNode['status'], string>> = {
  succeeded: '✓',
  partially_succeeded: '✓',
  failed: '✗',
  aborted: '✗',
  rejected: '✗',
  waiting: '?',
};

/** The live display on stderr. The state that it is given holds secrets, so it shows names, statuses and figures only. */
export class Progress implements Observer {
  private readonly paint = painterFor(process.stderr);
  private readonly timer = setInterval(() => this.draw(), FRAME_MS).unref();
  private state?: RunState;
  private height = 0;
  private frame = 0;

  progress(state: RunState): void {
    if (state.origin.parent) return;
    const isFirst = !this.state;
    this.state = state;
    if (isFirst) this.draw();
  }

  log({ level, message }: LogEntry): void {
    if (level !== 'warn') return;
    this.show([]);
    printError(`Warning: ${message}`);
  }

  /** Leaves a line above the display. */
  note({ message }: LogEntry): void {
    this.show([]);
    printError(message);
  }

  close(): void {
    clearInterval(this.timer);
    this.show([]);
  }

  private draw(): void {
    if (!this.state) return;
    this.frame += 1;
    const { origin, steps, handlers, attempt, halt } = this.state;
    const nodes = [...steps.nodes.values(), ...[...handlers.nodes.values()].filter(({ status }) => isActive(status))];
    const count = `${steps.nodes.size - steps.unsettled}/${steps.nodes.size} steps`;
    const time = fineDuration(Date.now() - (attempt?.startedAt ?? Date.now()));
    const title = `${this.paint('bold', runLabel(origin))}  ${count}  ${time}${halt ? '  stopping' : ''}`;
    // Rows that scroll off the screen could not be erased again.
    const room = Math.max(1, (process.stderr.rows || 24) - 2);
    const shown = nodes.length <= room ? nodes : nodes.filter(({ status }) => isActive(status)).slice(0, room);
    this.show([title, ...shown.map((node) => this.row(node))]);
  }

  private row(node: StepNode): string {
    const { step, status, pass, spend } = node;
    const wait = this.state && soonestLimit(agentWaitsOf(this.state, node));
    const activeAt = this.state && lastActivityOf(this.state, node);
    const mark = isActive(status) ? SPINNER.charAt(this.frame % SPINNER.length) : (MARKS[status] ?? '·');
    const attempt = pass.repeatIndex + pass.retries + 1;
    const facts = [
      wait?.pullRequest && `waits for ${wait.pullRequest.waitsFor}`,
      wait ? wait.agent && `waits for a usage limit until ${timeText(wait.until)}` : status !== 'not_started' && status,
      attempt > 1 && `attempt ${attempt}`,
      pass.startedAt !== undefined && fineDuration((pass.endedAt ?? Date.now()) - pass.startedAt),
      describeReported(spend),
      activeAt && `last activity ${roughDuration(Date.now() - Date.parse(activeAt))} ago`,
    ].filter(Boolean);
    return `  ${this.paint(statusColours[status], mark)} ${oneLine(step.name)}  ${this.paint('dim', facts.join(', '))}`;
  }

  /** Replaces the rows shown before. Wrapping is off meanwhile, so that each takes one row whatever its length. */
  private show(rows: readonly string[]): void {
    const up = this.height > 0 ? `\x1b[${this.height}A` : '';
    process.stderr.write(`${up}\r\x1b[J\x1b[?7l${rows.map((row) => `${row}\n`).join('')}\x1b[?7h`);
    this.height = rows.length;
  }
}
