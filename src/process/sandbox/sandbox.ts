import { lstatSync, mkdtempSync, promises, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Failure, messageOf } from '../../values/failure.ts';
import { allowingLine } from '../../values/hosts.ts';
import { maskText } from '../../values/secrets.ts';
import { appendTo, diskFiles } from '../files.ts';
import type { Command, LaunchResult } from '../launch.ts';
import type { Order } from '../protocol.ts';
import { realPath } from '../real-paths.ts';
import { openState } from './agent-state.ts';
import { findProgram, sandboxProblem } from './availability.ts';
import { confineWithBubblewrap } from './bubblewrap.ts';
import type { Gateway } from './gateway.ts';
import { hintFor } from './hints.ts';
import type { Confined, Confinement } from './mechanism.ts';
import type { Policy, Rule } from './policy.ts';
import { announceInHome, SANDBOX_VARIABLE } from './presence.ts';
import { hides, resolveRules, ruleFor } from './resolve-rules.ts';
import { confineWithSeatbelt } from './seatbelt.ts';

const MAX_REFUSED_HOSTS = 100;
const NOTES_IN_TAIL = 3;

/** The sandbox of one launch, in the keeper. `close` must be called, even if `open` fails. */
export class Sandbox {
  private readonly refused = new Set<string>();
  private readonly cleanUps: (() => void)[] = [];
  private readonly notes: string[] = [];
  private confined?: Confined;
  private rules: readonly Rule[] = [];
  private started = '';

  constructor(
    private readonly order: Order,
    private readonly policy: Policy,
    private readonly privateDir: string,
  ) {}

  async open(): Promise<void> {
    const { order, policy } = this;
    const problem = sandboxProblem({ limitsNetwork: policy.network !== undefined });
    if (problem) throw new Failure(problem);
    const scratch = mkdtempSync(join(this.privateDir, 's'));
    this.cleanUps.push(() => void promises.rm(scratch, { recursive: true, force: true }).catch(() => {}));
    this.cleanUps.push(announceInHome(policy.dataDir));
    for (const path of policy.forbidden.filter((each) => !lstatSync(each, { throwIfNoEntry: false }))) {
      this.cleanUps.push(() => removePlanted(path));
    }
    for (const dir of policy.created) if (!lstatSync(dir, { throwIfNoEntry: false })) diskFiles.makeDir(dir);
    const state = policy.state.map((dir) => {
      const opened = openState(dir);
      this.cleanUps.push(opened.close);
      return { ...dir, ...opened };
    });
    this.started = join(scratch, 'started');
    writeFileSync(this.started, '');
    this.rules = [...this.programRules(), ...policy.rules, ...this.privateFileRules()];
    // These lead to what is hidden, and a program does better without them than with a directory that it cannot use.
    const { XDG_RUNTIME_DIR: _dir, DBUS_SESSION_BUS_ADDRESS: _bus, ...env } = order.env;
    const confinement: Confinement = {
      policy,
      rules: this.rules,
      state,
      network: policy.network && [...policy.network, ...state.flatMap(({ services }) => services)],
      cwd: order.cwd,
      env: { ...env, [SANDBOX_VARIABLE]: order.key },
      scratch,
      started: this.started,
      openGateway: (allows): Promise<Gateway> => this.openGateway(allows),
      onClose: (cleanUp): void => void this.cleanUps.push(cleanUp),
      log: (message): void => this.log(message),
    };
    this.confined = await (process.platform === 'darwin' ? confineWithSeatbelt : confineWithBubblewrap)(confinement);
  }

  /** The command as it is to be spawned. A program that is missing fails here, as it would outside. */
  wrap({ program, args }: Command): Command & Pick<Confined, 'env'> {
    if (!this.confined) throw new Error('the sandbox is not open');
    const file = this.find(program);
    if (!file) throw Object.assign(new Error(program), { code: 'ENOENT' });
    const { prefix, env } = this.confined;
    return { program: prefix.program, args: [...prefix.args, file, ...args], env };
  }

  /** Adds to a launch's result what the sandbox knows of it. Its notes end the stderr, for an agent to read too. */
  conclude(result: LaunchResult): LaunchResult {
    const hasFailed = result.ending === 'exited' && result.error !== undefined;
    if (hasFailed && !statSync(this.started, { throwIfNoEntry: false })?.size) {
      return { ...result, ending: 'not-started', error: `the sandbox could not start: ${result.stderrTail.trim()}` };
    }
    if (hasFailed && this.refused.size === 0 && !result.agent)
      this.explain(`${result.stdoutTail}\n${result.stderrTail}`);
    const refusedHosts = this.refused.size > 0 ? [...this.refused].map((entry) => this.mask(entry)) : undefined;
    return { ...result, refusedHosts, stderrTail: result.stderrTail + this.notes.slice(-NOTES_IN_TAIL).join('') };
  }

  close(): void {
    for (const cleanUp of this.cleanUps.splice(0).reverse()) {
      try {
        cleanUp();
      } catch (error) {
        this.log(`could not clean up: ${messageOf(error)}`);
      }
    }
  }

  private log(message: string): void {
    const line = this.mask(`sandbox: ${message}\n`);
    this.notes.push(line);
    try {
      if (this.order.stderr.log) appendTo(diskFiles, this.order.stderr.log, line);
    } catch {
      // The step's own output reports a log that cannot be written.
    }
  }

  private mask(text: string): string {
    return maskText(text, new Map(this.order.secrets));
  }

  private explain(output: string): void {
    const rules = resolveRules(this.rules, this.policy.untrusted);
    const hint = hintFor(output, this.policy, (path) => hides(ruleFor(realPath(path) ?? '', rules)));
    if (hint) this.log(hint);
  }

  private find(program: string): string | undefined {
    return findProgram(program, this.order.env.PATH ?? '/usr/bin:/bin', this.order.cwd);
  }

  /** A program may be installed in a hidden directory, as an agent's own often is. */
  private programRules(): Rule[] {
    return this.order.commands.flatMap(({ program }) => {
      const path = this.find(program);
      return path ? { path, access: 'visible' } : [];
    });
  }

  /** The launch's scripts and its output file, and the files of the keeper's that its variables name. */
  private privateFileRules(): Rule[] {
    const { files = {}, outputFile, env } = this.order;
    const named = Object.values(env).filter((value) => dirname(value) === this.privateDir);
    const own = [...Object.keys(files), ...(outputFile ? [outputFile.path] : [])];
    return [
      ...named.map((path): Rule => ({ path, access: 'visible' })),
      ...own.map((path): Rule => ({ path, access: 'write' })),
    ];
  }

  private async openGateway(allows: (host: string, port: number) => boolean): Promise<Gateway> {
    const { Gateway } = await import('./gateway.ts');
    const onRefusal = (entry: string): void => {
      if (this.refused.has(entry) || this.refused.size >= MAX_REFUSED_HOSTS) return;
      this.refused.add(entry);
      this.log(`refused a connection to ${entry}. To allow it, add it as in \`${allowingLine([entry])}\``);
    };
    const gateway = new Gateway({ allows, onRefusal, env: this.order.env });
    this.cleanUps.push(() => gateway.close());
    return gateway;
  }
}

/** A link in place of the directory would lead the removal elsewhere. */
function removePlanted(path: string): void {
  if (lstatSync(dirname(path), { throwIfNoEntry: false })?.isDirectory())
    rmSync(path, { recursive: true, force: true });
}
