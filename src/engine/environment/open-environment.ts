import { dirname } from 'node:path';
import { isWholeReference } from '../../values/references.ts';
import type { Variables } from '../../values/scope.ts';
import { MASK } from '../../values/secrets.ts';
import type { Engine } from '../engine.ts';
import { newAttemptId } from '../ids.ts';
import type { Journal } from '../journal/journal.ts';
import { readSecrets } from '../secrets/read-secrets.ts';
import {
  buildEnvironment,
  pinEnvironment,
  type RunEnvironment,
  resolveRootEnv,
  type Setting,
  withParentSecrets,
} from './environment.ts';
import type { HomePins } from './home-pins.ts';
import { type Pinned, parsePinned, pinnedText } from './pinned.ts';
import { runContext } from './run-scope.ts';

export interface OpenedEnvironment extends RunEnvironment {
  /** The attempt that `context` speaks of: the one under way, or the one that a claim would begin. */
  readonly attempt: { readonly id: string; readonly startedAt: number };
  /** To be stored with the claim, if the run has not pinned its variables before. */
  readonly toPin?: string;
}

const none: Variables = new Map();

/** Reads the run's secrets, unlocks its journal with them, and puts its variables together. It changes nothing. */
export async function openEnvironment(
  engine: Engine,
  journal: Journal,
  parent?: RunEnvironment,
): Promise<OpenedEnvironment> {
  const { attempt: last, status } = journal.state;
  const attempt = status === 'running' && last ? last : { id: newAttemptId(), startedAt: Date.now() };
  const setting = (): Setting => {
    const { state, located } = journal;
    return { host: engine.host, located, state, parent, context: runContext(state, attempt, engine.host.settings) };
  };
  const inStore = journal.isNew ? undefined : await engine.store.pinned(journal.key);
  const { stored, problem: unpinnable }: HomePins = engine.site
    ? (await import('./home-pins.ts')).readHomePins(engine, journal, inStore)
    : { stored: inStore };

  let own = none;
  let failures: readonly string[] = [];
  if (journal.state.workflow.secrets.length > 0) {
    const known = withParentSecrets(none, parent);
    const draft = stored
      ? await withSecretsReread(setting(), parsePinned(stored, known))
      : await pinEnvironment(setting());
    ({ values: own, failures } = await readOwnSecrets(setting(), draft));
  }
  const secrets = withParentSecrets(own, parent);
  await journal.unlock(secrets);

  const pinned = stored ? parsePinned(stored, secrets) : await pinEnvironment(setting());
  // The run may have been pinned before its store was moved, or by a process that was told of it in another way.
  const inherited = engine.site
    ? [...pinned.inherited, ...Object.entries(engine.host.settings.locator)]
    : pinned.inherited;
  const environment = await buildEnvironment(setting(), { ...pinned, inherited }, own);
  const problem = failures.length > 0 ? failures.join('; ') : (unpinnable ?? environment.problem);
  // A variable may hold a secret that could not be read, and so could not be masked.
  return { ...environment, problem, attempt, toPin: stored || problem ? undefined : pinnedText(pinned, secrets) };
}

async function readOwnSecrets(setting: Setting, draft: Pinned): ReturnType<typeof readSecrets> {
  const { workflow, origin } = setting.state;
  const { scope, workingDir } = await buildEnvironment(setting, draft, none);
  // A value that is still masked, or that is a reference nothing answered, is not the secret.
  const isUsable = ([, value]: readonly [string, string]): boolean =>
    !value.includes(MASK) && !(value.startsWith('${') && isWholeReference(value));
  const variables = new Map([...scope.variables].filter(isUsable));
  const dirs = [workingDir, dirname(origin.file)];
  return readSecrets(workflow.secrets, {
    variables,
    host: setting.host.variables,
    dirs,
    settings: setting.host.settings,
  });
}

/** A pinned variable that held a secret was stored masked. It has to come from this process's environment again. */
async function withSecretsReread(setting: Setting, pinned: Pinned): Promise<Pinned> {
  const inherited = pinned.inherited.filter(([, value]) => !value.includes(MASK));
  const fresh = await resolveRootEnv(setting, new Map(inherited), setting.host.variables);
  return {
    ...pinned,
    inherited,
    env: pinned.env.map((entry, index) => (entry[1].includes(MASK) && fresh[index]) || entry),
  };
}
