import { userInfo } from 'node:os';
import type { Actor } from '../run/events.ts';
import type { Engine } from '../runtime/context/engine.ts';
import type { Host, LogEntry, Observer, Program } from '../runtime/host/host.ts';
import { closeEngine, openEngine } from '../services/engine/open-engine.ts';
import { withoutServerSecrets } from '../settings/inherited.ts';
import { loadSettings } from '../settings/load-settings.ts';
import type { WorkerSettings } from '../settings/worker-settings.ts';
import { Failure } from '../values/failure.ts';
import { definedEntries } from '../values/scope.ts';
import type { CommandLine } from './parse/command-line.ts';
import type { Flags } from './parse/flags.ts';
import { printLogEntry } from './print/output.ts';

/** One call of a command: what was typed, and the settings and engine, each opened when first asked for. */
export class Invocation {
  readonly flags: Flags;
  /** The positional argument; empty when an optional one was left out. */
  readonly target: string;
  private knownHost?: Host;
  private engine?: Engine;

  constructor(
    readonly program: Program,
    readonly line: CommandLine,
  ) {
    this.flags = line.flags;
    this.target = line.args[0] ?? '';
  }

  get host(): Host {
    if (!this.knownHost) {
      const { flags } = this;
      const cwd = currentDirectory();
      const variables = new Map(definedEntries(process.env));
      const named = {
        home: flags.text('dagu-home'),
        config: flags.text('config'),
        workflowsDir: flags.text('dags'),
        repositories: flags.all('repository'),
      };
      this.knownHost = {
        settings: loadSettings(named, variables),
        ...withoutServerSecrets(variables),
        cwd,
        isService: this.line.command.isService,
      };
    }
    return this.knownHost;
  }

  get isQuiet(): boolean {
    return this.flags.has('quiet');
  }

  /** Who the operating system says is calling. */
  get actor(): Actor {
    const uid = process.getuid?.();
    try {
      return { name: userInfo().username, id: `os:${uid}` };
    } catch {
      // In a container, the user often has no entry in the password file.
      return { name: String(uid), id: `os:${uid}` };
    }
  }

  /** With `worker`, it is that worker's. */
  async openEngine(observer?: Observer, worker?: WorkerSettings): Promise<Engine> {
    const host = worker ? { ...this.host, settings: { ...this.host.settings, worker } } : this.host;
    this.engine ??= await openEngine(host, this.program, observer, { isWorker: worker !== undefined });
    return this.engine;
  }

  /** For a command that changes nothing. See `EngineOptions.onlyReads`. */
  async openToRead(): Promise<Engine> {
    this.engine ??= await openEngine(this.host, this.program, {}, { onlyReads: true });
    return this.engine;
  }

  /** A log line on stderr, unless `--quiet`. */
  log(level: LogEntry['level'], message: string): void {
    this.logEntry({ at: Date.now(), level, message });
  }

  readonly logEntry = (entry: LogEntry): void => {
    if (!this.isQuiet) printLogEntry(entry, this.host.settings.logFormat);
  };

  async close(): Promise<void> {
    if (this.engine) await closeEngine(this.engine);
  }
}

function currentDirectory(): string {
  try {
    return process.cwd();
  } catch {
    throw new Failure('the current directory has been deleted; change to one that exists');
  }
}
