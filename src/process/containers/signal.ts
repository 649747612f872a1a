import type { Command } from '../launch.ts';
import { MARK_VARIABLE } from '../mark.ts';
import type { ContainerClient } from './client.ts';

/**
 * Sends signal `$2` once to each process group that has a member with mark `$1`. It uses only the shell's builtins,
 * which is all that some images have. Process 1 is the container's init.
 */
const SCRIPT = `sent=
for dir in /proc/[0-9]*; do
  marked=
  { while IFS= read -r line || [ -n "$line" ]; do case $line in *"$1"*) marked=1; break; esac; done <"$dir/environ"; } 2>/dev/null
  [ -n "$marked" ] && [ "$dir" != /proc/1 ] && read -r stat <"$dir/stat" || continue
  group=\${stat##*) }; group=\${group#* * }; group=\${group%% *}
  if [ "$group" -gt 1 ]; then target=-$group; else target=\${dir#/proc/}; fi
  case "$sent " in *" $target "*) continue; esac
  sent="$sent $target"
  kill "-$2" "$target"
done
exit 0`;

/** A command that signals what a launch runs in a container. The signal's name is to be added as its last argument. */
export function signalCommand(client: ContainerClient, id: string, user: string | undefined, mark: string): Command {
  // Only the same user may read a process's environment. The script must not inherit the mark, or it would end itself.
  const flags = [...(user ? [`--user=${user}`] : []), `--env=${MARK_VARIABLE}=`];
  return client.command('exec', ...flags, id, 'sh', '-c', SCRIPT, 'sh', mark);
}
