import type { Sample } from '../../run/evidence.ts';

const MAX_LISTED = 200;
/** What each CLI calls its shell tool, in a call as `describeCall` words it. */
const SHELL_CALL = /^(?:bash|shell|powershell|execute|execute_command|run_commands|run_shell_command)\((.*?)\)?$/i;

export function commandIn(call: string): string | undefined {
  return SHELL_CALL.exec(call)?.[1];
}

/** The shell commands among an agent's tool calls. */
export class CommandList {
  private readonly first: string[] = [];
  private count = 0;

  add(command: string | undefined): void {
    if (command === undefined) return;
    this.count += 1;
    if (this.first.length < MAX_LISTED) this.first.push(command);
  }

  /** A call that was denied did not run. */
  remove(command: string): void {
    const index = this.first.lastIndexOf(command);
    if (index >= 0) this.count -= this.first.splice(index, 1).length;
  }

  get sample(): Sample<string> | undefined {
    return this.count > 0 ? { count: this.count, first: this.first } : undefined;
  }
}
