import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

/** Every process, with its command line followed by its environment. */
export function listProcesses() {
  return process.platform === 'linux' ? fromProc() : fromPs();
}

/** Every test ends with a listing, and this one is far cheaper than starting `ps`. */
function fromProc() {
  const pids = readdirSync('/proc').map(Number).filter(Boolean);
  return pids.flatMap((pid) => {
    try {
      const environment = readFileSync(`/proc/${pid}/environ`, 'utf8');
      return { pid, command: `${readFileSync(`/proc/${pid}/cmdline`, 'utf8')}${environment}`.replaceAll('\0', ' ') };
    } catch {
      // It has ended, or belongs to the kernel or to another user.
      return [];
    }
  });
}

function fromPs() {
  const listing = execFileSync('ps', ['-AEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  return listing.split('\n').map((line) => ({ pid: Number.parseInt(line, 10), command: line }));
}
