// The shell programs at the two ends of a connection. The connection's standard input carries one line with the whole
// job, and then stays open for the names of signals. Its end tells the far side that the client has gone.
import type { Command } from '../../process/launch.ts';
import { quoted } from '../command/shell-command.ts';

/** The only text on the remote command line. Any login shell reads it alike. */
const BOOTSTRAP = `exec /bin/sh -c 'IFS= read -r _job && eval "$_job"'`;

/** The client exits with 255 for its own faults too, so the far side says when that status is the command's. */
export const OWN_255 = 'the remote command exited with 255, or was ended by a signal';

/**
 * `$1` is a path for the FIFO that takes signals, which gets that name only once the whole job has gone through it. `$2`
 * and `$3`, if given, are the remote output file and the local one.
 */
const NEAR_SIDE = `mkfifo "$1.new" && exec 3<>"$1.new" 4<&0 5>"$1.new" || exit
{ cat <&4 >&5 && mv "$1.new" "$1"; } 3<&- >/dev/null 2>&1 &
ssh -F "$REPRISE_SSH_CONFIG" -T target ${quoted(BOOTSTRAP)} <&3
status=$?
exec 3<&-
wait
[ "$status" = 0 ] && [ -n "$2" ] || exit "$status"
exec ssh -F "$REPRISE_SSH_CONFIG" -nT target "cat $2 && rm $2" >"$3"`;

const SIGNALS = 'HUP INT QUIT TERM USR1 USR2 ALRM';

/**
 * The server starts this in a process group of its own, which `kill 0` names. Output goes through `cat`, so that the
 * supervisor lasts as long as anything holds the connection open, and can still end it.
 */
const FAR_SIDE = `_stopped=
trap _stopped=1 ${SIGNALS}
_discard() { [ -z "$_output" ] || rm -f "$_output"; }
_relay() { trap '' ${SIGNALS}; exec cat; }
exec 3<&0 6>&1 </dev/null
{ trap '' ${SIGNALS}; while read -r _signal; do kill -s "$_signal" 0; done; _discard; kill -s KILL 0; } <&3 >/dev/null 2>&1 6>&- &
_watcher=$!
_status=$(exec 5>&1; { { printf %s "$_script" | "$@" 2>&1 >&4 3<&- 4>&- 5>&- 6>&-; echo $? >&5; } | _relay >&2; } 4>&1 | _relay >&6)
[ -z "$_stopped" ] && [ -n "$_status" ] || { _stopped=1; _status=255; }
[ "$_status" = 0 ] || _discard
[ "$_status" != 255 ] || echo '${OWN_255}' >&2
[ -z "$_stopped" ] || kill -s KILL 0
kill -s KILL "$_watcher"
exit "$_status"`;

export interface Job {
  /** It reads `script` from its standard input. */
  readonly shell: Command;
  readonly script: string;
  /** Shell text that runs first. */
  readonly setUp: string;
  readonly dir?: string;
  /** A new remote path for `DAGU_OUTPUT_FILE`. */
  readonly outputFile?: string;
}

/** The first line of the connection's input. */
export function jobLine({ shell, script, setUp, dir, outputFile = '' }: Job): string {
  const program = [
    setUp,
    dir ? `cd ${remoteDir(dir)} || exit 1` : '',
    `_script=${quoted(script)} _output=${quoted(outputFile)}`,
    outputFile && '(umask 077; set -C; : >"$_output") || exit 1; export DAGU_OUTPUT_FILE="$_output"',
    `set -- ${[shell.program, ...shell.args].map(quoted).join(' ')}`,
    FAR_SIDE,
  ].join('\n');
  return `_nl=$(printf '\\n.'); _nl=\${_nl%.}; eval ${quoted(program).replaceAll('\n', () => `'"$_nl"'`)}\n`;
}

function remoteDir(dir: string): string {
  if (dir === '~' || dir.startsWith('~/')) return `"$HOME"${quoted(dir.slice(1))}`;
  return quoted(dir.startsWith('/') ? dir : `./${dir}`);
}

export function clientCommand(fifo: string, outputFiles: readonly string[]): Command {
  return { program: '/bin/sh', args: ['-c', NEAR_SIDE, 'ssh', fifo, ...outputFiles] };
}

/** It uses the open connection, so it needs no credentials. The signal's name is to be added as its last argument. */
export function signalCommand(fifo: string): Command {
  return { program: '/bin/sh', args: ['-c', '[ -p "$1" ] && echo "$2" 1<>"$1"', 'sh', fifo] };
}

export function cleanUpCommand(fifo: string): Command {
  return { program: 'rm', args: ['-f', fifo, `${fifo}.new`] };
}
