import type { Host } from '../../runtime/host/host.ts';
import { absolutePath } from '../../settings/home.ts';
import { Failure } from '../../values/failure.ts';
import type { Repository } from '../../workspace/private/repository.ts';
import { checkAgents, checkGit, checkSandbox } from './machine-checks.ts';
import {
  checkForge,
  checkIdentity,
  checkLessons,
  checkRepository,
  checkWorkflow,
  openCheckout,
} from './repository-checks.ts';

/** A `problem` keeps `reprise do` from working. A `warning` is about something that it can go without. */
export interface Diagnosis {
  readonly status: 'ok' | 'warning' | 'problem';
  /** What was found and, unless it is fine, how to mend it. */
  readonly message: string;
}

export interface NamedDiagnosis extends Diagnosis {
  readonly name: string;
}

export interface Examined {
  readonly host: Host;
  readonly directory: string;
  readonly signal: AbortSignal;
}

/** It may throw a `Failure` for a problem. */
type Check = (examined: Examined) => Promise<Diagnosis | undefined>;

const TIMEOUT_MS = 30_000;

/** Outside a repository it is left out, since the check of the repository says so. */
function inRepository(check: (repo: Repository, examined: Examined) => Promise<Diagnosis | undefined>): Check {
  return async (examined) => {
    const repo = await openCheckout(examined).catch(() => undefined);
    return repo && check(repo, examined);
  };
}

const CHECKS: Readonly<Record<string, Check>> = {
  git: checkGit,
  repository: checkRepository,
  identity: inRepository(checkIdentity),
  agents: checkAgents,
  sandbox: checkSandbox,
  workflow: inRepository(checkWorkflow),
  lessons: inRepository(checkLessons),
  forge: inRepository(checkForge),
};

/** Checks what `reprise do` needs in this directory. It changes nothing, and asks no model. */
export async function diagnose(host: Host, path: string): Promise<NamedDiagnosis[]> {
  const directory = absolutePath(path, host.variables, host.cwd);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const found = await Promise.all(
    Object.entries(CHECKS).map(async ([name, check]) => {
      const diagnosis = await check({ host, directory, signal }).catch((error): Diagnosis => {
        if (!(error instanceof Failure) && !signal.aborted) throw error;
        return { status: 'problem', message: error.message };
      });
      return diagnosis ? [{ name, ...diagnosis }] : [];
    }),
  );
  return found.flat();
}
