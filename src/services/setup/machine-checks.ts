import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import { builtInProviders } from '../../actions/harness/providers.ts';
import { sandboxProblem } from '../../process/sandbox/availability.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { checkVersion, OLDEST_GIT } from '../../workspace/private/base.ts';
import { findAgent, installedAgents } from '../do/choose.ts';
import type { Diagnosis, Examined } from './doctor.ts';

export async function checkGit({ signal }: Examined): Promise<Diagnosis> {
  const version = await checkVersion({ cwd: '/', signal }).catch((error) => {
    throw new Failure(`${messageOf(error)}; install git ${OLDEST_GIT} or newer with your package manager`);
  });
  return { status: 'ok', message: `version ${version}` };
}

/** Only a paid call would show that a login works, so each agent is asked for its version and no more. */
export async function checkAgents(examined: Examined): Promise<Diagnosis> {
  const first = findAgent(examined.host);
  if ('unclear' in first) throw new Failure(first.unclear);
  const found = await Promise.all([...installedAgents(examined.host)].map((agent) => checkAgent(...agent, examined)));
  const isAnyBroken = found.some(({ status }) => status !== 'ok');
  return {
    // `do` takes the first.
    status: found[0]?.status === 'problem' ? 'problem' : isAnyBroken ? 'warning' : 'ok',
    message: found.map(({ message }) => message).join('; '),
  };
}

async function checkAgent(name: string, program: string, { host, signal }: Examined): Promise<Diagnosis> {
  // Outside the repository, whose settings an agent may load and run.
  const options = { cwd: tmpdir(), env: Object.fromEntries(host.variables), signal, killSignal: 'SIGKILL' } as const;
  const asked = promisify(execFile)(program, ['--version'], options);
  asked.child.stdin?.end();
  try {
    const version = /\d+(\.\d+)+/.exec((await asked).stdout)?.[0];
    return { status: 'ok', message: version ? `${name} ${version}` : name };
  } catch {
    const install = builtInProviders[name]?.install;
    const remedy = install ? `install it again with \`${install}\`` : 'install it again';
    return { status: 'problem', message: `\`${program} --version\` fails; ${remedy}` };
  }
}

export async function checkSandbox(): Promise<Diagnosis> {
  const problem = sandboxProblem();
  if (problem) throw new Failure(problem);
  const limited = sandboxProblem({ limitsNetwork: true, remedy: '' });
  if (limited) return { status: 'warning', message: `it works, but with \`sandbox.network\`, ${limited}` };
  return { status: 'ok', message: 'it starts' };
}
