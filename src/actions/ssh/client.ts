import { existsSync } from 'node:fs';
import { ExitFailure, Failure } from '../../values/failure.ts';
import { shellWord } from '../../values/shell-word.ts';
import type { Attempt } from '../action.ts';
import { findProgram } from '../command/find-program.ts';
import { tailSection } from '../command/messages.ts';
import { resolvePath } from '../paths.ts';
import type { ConnectionInputs, Login } from './inputs.ts';

/** What OpenSSH's programs exit with when the fault is the connection's. */
export const CONNECTION_FAILED = 255;

const DEFAULT_KEYS = ['id_rsa', 'id_ecdsa', 'id_ed25519'];
const ASKPASS = `#!/bin/sh
if [ -n "$REPRISE_SSH_IS_BASTION" ]; then answer=$REPRISE_SSH_bastion_ANSWER; else answer=$REPRISE_SSH_target_ANSWER; fi
[ -n "$answer" ] && printf '%s\\n' "$answer"
`;
const THROUGH_BASTION = `env REPRISE_SSH_IS_BASTION=1 ssh -F "$REPRISE_SSH_CONFIG" -W '[%h]:%p' bastion`;
const LOST = /closed by remote host|Timeout, server .* not responding|client_loop: /;

interface Hop extends Login {
  readonly alias: 'target' | 'bastion';
  readonly host: string;
}

/**
 * How to start OpenSSH's programs so that the name `target` reaches the step's server. Paths and passwords are only in
 * `env`, so nothing parses them and no file holds them.
 */
export class SshClient {
  readonly config: string;
  readonly files: Readonly<Record<string, string>>;
  readonly env: Record<string, string>;
  private readonly hops: readonly Hop[];
  private readonly knownHosts: string;

  constructor(
    inputs: ConnectionInputs,
    private readonly attempt: Attempt,
  ) {
    const { bastion, strict_host_key: isStrict } = inputs;
    const host = inputs.host ?? inputs.ip;
    if (!host) throw new Failure('with.host is required');
    this.hops = [
      { ...inputs, host, alias: 'target' },
      ...(bastion?.host ? [{ ...bastion, host: bastion.host, alias: 'bastion' } as const] : []),
    ];
    this.knownHosts = isStrict ? resolvePath(inputs.known_host_file, attempt) : '/dev/null';
    this.config = attempt.privatePath('ssh-config');
    const askpass = attempt.privatePath('ssh-askpass');
    const variable = (name: string): string =>
      attempt.scope.variables.get(name) ?? attempt.scope.inherited.get(name) ?? '';
    this.env = {
      ...Object.fromEntries(['PATH', 'HOME', 'SSH_AUTH_SOCK'].map((name) => [name, variable(name)])),
      SHELL: '/bin/sh',
      SSH_ASKPASS: askpass,
      SSH_ASKPASS_REQUIRE: 'force',
      REPRISE_SSH_CONFIG: this.config,
      REPRISE_SSH_KNOWN_HOSTS: this.knownHosts,
    };
    const lines = [
      `StrictHostKeyChecking ${isStrict ? 'yes' : 'no'}`,
      'UserKnownHostsFile ${REPRISE_SSH_KNOWN_HOSTS}',
      'GlobalKnownHostsFile /dev/null',
      'UpdateHostKeys no',
      `ConnectTimeout ${Math.ceil(inputs.timeout / 1000)}`,
      'ServerAliveInterval 15',
      'ServerAliveCountMax 4',
      'NumberOfPasswordPrompts 1',
      'LogLevel ERROR',
      ...this.hops.flatMap((hop) => this.addHop(hop)),
      ...(bastion ? ['Host target', `ProxyCommand ${THROUGH_BASTION}`] : []),
    ];
    this.files = { [this.config]: `${lines.join('\n')}\n`, [askpass]: ASKPASS };
  }

  /** Fails if something that the connection needs is missing here. */
  check(program: 'ssh' | 'sftp'): void {
    if (!findProgram(program, this.attempt)) {
      throw new Failure(`"${program}" is not on the step's PATH; install the OpenSSH client`);
    }
    const missing = this.hops.flatMap(({ key }) => (key ? resolvePath(key, this.attempt) : [])).find(isMissing);
    if (missing) throw new Failure(`failed to load SSH key: ${missing} does not exist`);
  }

  /** Explains a failure of the connection, from what the client printed. */
  failure(stderr: string): Failure {
    const [target, bastion] = this.hops.map(({ host, port }) => `${host}:${port}`);
    const server = `SSH server ${target}${bastion ? ` through bastion host ${bastion}` : ''}`;
    const summary = LOST.test(stderr) ? `lost the connection to ${server}` : `failed to connect to ${server}`;
    const detail = this.hostKeyAdvice(stderr) ?? tailSection('recent stderr (tail):', stderr);
    return new ExitFailure(summary + detail, CONNECTION_FAILED);
  }

  private hostKeyAdvice(stderr: string): string | undefined {
    const [, unknown, changed] = /host key is known for (\S+)|Host key for (\S+) has changed/.exec(stderr) ?? [];
    const hop = this.hops.find((each) => knownName(each) === (unknown ?? changed));
    if (!hop) return undefined;
    const file = shellWord(this.knownHosts);
    if (changed) {
      return (
        `: the host key of ${changed} has changed, so this may be another machine. If its owner confirms the change, ` +
        `remove the old key with: ssh-keygen -R ${shellWord(changed)} -f ${file}`
      );
    }
    const where = hop.alias === 'target' && this.hops.length > 1 ? ' (run the scan on the bastion)' : '';
    return (
      `: the host key of ${unknown} is not known. Check its fingerprint with the server's owner, and add it${where} ` +
      `with: ssh-keyscan -p ${hop.port} ${hop.host} >> ${file}`
    );
  }

  /** Sets the hop's variables, and returns its part of the configuration. */
  private addHop({ alias, host, port, user, key, password, passphrase }: Hop): string[] {
    const usesPassword = !key && Boolean(password);
    const answer = (usesPassword ? password : passphrase) ?? '';
    if (/[\r\n\0]/.test(answer)) throw new Failure('an SSH password or passphrase cannot hold a line break');
    this.env[`REPRISE_SSH_${alias}_ANSWER`] = answer;
    const lines = [`Host ${alias}`, `HostName ${host}`, `Port ${port}`, ...(user ? [`User ${user}`] : [])];
    // One method only, so that a server's prompt is never answered with a key's passphrase.
    if (usesPassword) {
      return [...lines, 'PreferredAuthentications password,keyboard-interactive', 'IdentityFile /dev/null'];
    }
    const paths = key ? [key] : DEFAULT_KEYS.map((name) => `~/.ssh/${name}`);
    for (const [index, path] of paths.entries()) {
      const variable = `REPRISE_SSH_${alias}_KEY_${index}`;
      this.env[variable] = resolvePath(path, this.attempt);
      lines.push(`IdentityFile \${${variable}}`);
    }
    return [...lines, 'PreferredAuthentications publickey', ...(key ? ['IdentitiesOnly yes'] : [])];
  }
}

function isMissing(path: string): boolean {
  return !existsSync(path);
}

/** As `known_hosts` has it. */
function knownName({ host, port }: Hop): string {
  return (port === 22 ? host : `[${host}]:${port}`).toLowerCase();
}
