import type { Variables } from '../../values/scope.ts';
import { MASK } from '../../values/secret-forms.ts';
import type { Host } from '../host/host.ts';
import { newAttemptId } from '../host/ids.ts';
import type { Journal } from '../journal/journal.ts';
import { whyUnreadable } from './dotenv.ts';
import {
  buildEnvironment,
  type EnvInputs,
  pinEnvironment,
  type RunEnvironment,
  resolveRootEnv,
  workspaceDirOf,
} from './environment.ts';
import type { PinStore, ReadPins } from './pinned.ts';
import { type Pinned, parsePinned, pinnedText } from './pinned.ts';
import { openDotenv, pinDotenv } from './pinned-dotenv.ts';
import { runContext } from './run-scope.ts';
import { declaredSecrets, noSecrets, readOwnSecrets, secretsToMask } from './run-secrets.ts';

export interface OpenedEnvironment extends RunEnvironment {
  /** The attempt that `context` describes: the current one, or the one that a claim would begin. */
  readonly attempt: { readonly id: string; readonly startedAt: number };
  /** To be stored with the claim, if the run has not pinned its variables before or has read its dotenv files anew. */
  readonly toPin?: string;
  readonly warnings: readonly string[];
}

/** Reads the run's secrets, unlocks its journal with them, and puts its variables together. It changes nothing. */
export async function openEnvironment(
  engine: { readonly host: Host; readonly cluster?: { readonly pins: PinStore } },
  journal: Journal,
  parent?: RunEnvironment,
): Promise<OpenedEnvironment> {
  const { attempt: last, status } = journal.state;
  const attempt = status === 'running' && last ? last : { id: newAttemptId(), startedAt: journal.clock.now() };
  const inputs = (): EnvInputs => {
    const { state, loaded } = journal;
    const context = runContext(state, attempt, engine.host.settings, workspaceDirOf(state, parent));
    return { host: engine.host, loaded, state, parent, context };
  };
  const inStore = journal.isNew ? undefined : await journal.store.pinned(journal.key);
  const pins: ReadPins = engine.cluster?.pins.read(journal, inStore) ?? { stored: inStore };
  const { stored } = pins;
  const pinnedWith = async (secrets: Variables): Promise<Pinned> =>
    stored ? parsePinned(stored, secrets) : pinEnvironment(inputs());

  // The secrets may come from the run's variables, which may hold secrets. So a draft of those is made first.
  const declaresSecrets = journal.state.workflow.secrets.length > 0;
  let draft = await pinnedWith(declaredSecrets(noSecrets, parent));
  if (stored && declaresSecrets) draft = await withSecretsReread(inputs(), draft);
  const dotenv = await openDotenv(journal.files, inputs(), draft, pins.dotenv);
  const { own, failures } = declaresSecrets
    ? await readOwnSecrets(inputs(), await buildEnvironment(inputs(), draft, dotenv.files, noSecrets))
    : { own: noSecrets, failures: [] };
  const secrets = secretsToMask(own, dotenv.files, draft, parent);
  await journal.unlock(secrets);

  const declared = declaredSecrets(own, parent);
  const pinned = declaresSecrets || secrets.size > 0 ? await pinnedWith(declared) : draft;
  // The run may have been pinned before its store was moved, or by a process that was told of it in another way.
  const inherited = engine.cluster
    ? [...pinned.inherited, ...Object.entries(engine.host.settings.locator)]
    : pinned.inherited;
  const environment = await buildEnvironment(inputs(), { ...pinned, inherited }, dotenv.files, own);
  // A dotenv file that cannot be read comes first, since it is why a secret in it was not found.
  const unread =
    whyUnreadable(dotenv.files, journal.state.startedAt !== undefined) ?? (failures.join('; ') || undefined);
  const problem = unread ?? pins.problem ?? dotenv.problem ?? environment.problem;
  // A variable may hold a secret that could not be read, and so could not be masked.
  const toPin =
    dotenv.isPinned || problem
      ? undefined
      : pinnedText({ ...pinned, dotenv: pinDotenv(inputs(), dotenv.files, declared) }, declared);
  return { ...environment, problem, attempt, toPin, warnings: dotenv.warnings };
}

/** A pinned variable that held a secret was stored masked. It has to come from this process's environment again. */
async function withSecretsReread(inputs: EnvInputs, pinned: Pinned): Promise<Pinned> {
  const inherited = pinned.inherited.filter(([, value]) => !value.includes(MASK));
  const fresh = await resolveRootEnv(inputs, new Map(inherited), inputs.host.variables);
  return {
    ...pinned,
    inherited,
    env: pinned.env.map((entry, index) => (entry[1].includes(MASK) && fresh[index]) || entry),
  };
}
