import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { command, eventually } from '../support/sandbox.ts';

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs the command on a real pseudo-terminal, through the `script` that Debian and macOS both come with. */
export function onTerminal(
  box,
  args,
  { env = {}, rows = 40, node = [command()], program = [process.execPath, ...node], cwd = box.root, through = '' } = {},
) {
  const line = [...program, ...args].map(quote).join(' ');
  const session = box.write(
    `session-${box.children.length}.sh`,
    `trap : INT; stty rows ${rows} cols 120; ${through} ${line}; echo "[exit $?]"`,
  );
  const script =
    process.platform === 'linux' ? `script -qc 'exec sh "$SESSION"' /dev/null` : 'script -q /dev/null sh "$SESSION"';
  // Node's pipes are sockets, which the BSD `script` refuses.
  const child = spawn('sh', ['-c', `cat | ${script}`], {
    cwd,
    env: { ...box.env, TERM: 'xterm', SESSION: session, ...env },
  });
  box.children.push(child);
  let read = 0;
  const terminal = {
    raw: '',
    get text() {
      return stripVTControlCharacters(terminal.raw).replaceAll('\r', '');
    },
    /** Waits for text that comes after what was last waited for. */
    async shows(wanted) {
      await eventually(wanted, () => terminal.text.includes(wanted, read)).catch((error) => {
        throw new Error(`${error.message}\n${terminal.text}`);
      });
      read = terminal.text.indexOf(wanted, read) + wanted.length;
    },
    async answers(prompt, keys) {
      await terminal.shows(prompt);
      child.stdin.write(keys);
    },
    async exitCode() {
      await terminal.shows('[exit ');
      await terminal.shows(']');
      child.stdin.end();
      return Number(/\[exit (\d+)\]/.exec(terminal.text)[1]);
    },
  };
  child.stdout.setEncoding('utf8').on('data', (text) => {
    terminal.raw += text;
  });
  return terminal;
}
