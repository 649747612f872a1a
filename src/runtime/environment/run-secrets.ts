import { basename, dirname } from 'node:path';
import { credentialsIn } from '../../values/credentials.ts';
import { isWholeReference } from '../../values/references.ts';
import type { Variables } from '../../values/scope.ts';
import { MASK } from '../../values/secret-forms.ts';
import type { SecretSource } from '../../workflow/workflow.ts';
import { readSecrets } from '../secrets/read-secrets.ts';
import type { DotenvFile } from './dotenv.ts';
import type { EnvInputs, RunEnvironment } from './environment.ts';
import type { Pinned } from './pinned.ts';

/** The secrets that a workflow itself declares. */
export interface OwnSecrets {
  readonly values: Variables;
  /** A secret's value for coding agents, where an unnamed `.env` overrides it for other steps. */
  readonly forAgents: Variables;
}

export const noSecrets: OwnSecrets = { values: new Map(), forAgents: new Map() };

/** `draft` is the run's environment without these secrets. */
export async function readOwnSecrets(
  { state: { workflow, origin }, host }: EnvInputs,
  draft: RunEnvironment,
): Promise<{ own: OwnSecrets; failures: readonly string[] }> {
  if (host.test) return { own: testSecrets(workflow.secrets, host.test.secrets), failures: [] };
  const dirs = [draft.workingDir, dirname(origin.file)];
  const from = { variables: usable(draft.scope.variables), host: host.variables, dirs, settings: host.settings };
  const { values, failures } = await readSecrets(workflow.secrets, from);
  const hidden = workflow.secrets.filter(
    ({ provider, key }) => provider === 'env' && draft.handedDown.get(key) !== draft.forAgents.handedDown.get(key),
  );
  const forAgents = await readSecrets(hidden, { ...from, variables: usable(draft.forAgents.handedDown) });
  return { own: { values, forAgents: forAgents.values }, failures };
}

function testSecrets(sources: readonly SecretSource[], given: Variables): OwnSecrets {
  return { ...noSecrets, values: new Map(sources.map(({ name }) => [name, given.get(name) ?? `<secret:${name}>`])) };
}

/** Sets apart the secrets that name an agent, which are no variables of the run. */
export function splitByAgent(
  own: OwnSecrets,
  sources: readonly SecretSource[],
): { shared: OwnSecrets; byAgent: ReadonlyMap<string, Variables> } {
  const shared = { values: new Map(own.values), forAgents: new Map(own.forAgents) };
  const byAgent = new Map<string, Variables>();
  for (const { name, agent } of sources) {
    const value = own.forAgents.get(name) ?? own.values.get(name);
    if (!agent || value === undefined) continue;
    byAgent.set(agent, new Map(byAgent.get(agent)).set(name, value));
    shared.values.delete(name);
    shared.forAgents.delete(name);
  }
  return { shared, byAgent };
}

/** A value that is still masked, or that is a reference nothing answered, is not the secret. */
function usable(variables: Variables): Variables {
  return new Map(
    [...variables].filter(([, value]) => !value.includes(MASK) && !(value.startsWith('${') && isWholeReference(value))),
  );
}

// The names in these maps are stored with runs, to say which secret stood where.

export function declaredSecrets({ values, forAgents }: OwnSecrets, parent?: RunEnvironment): Variables {
  return new Map([
    ...renamed(parent?.declaredSecrets, (name) => `../${name}`),
    ...values,
    ...renamed(forAgents, (name) => `${name} for agents`),
  ]);
}

/** The declared secrets, and what is plainly a credential in a dotenv file or in a proxy's address. */
export function secretsToMask(
  own: OwnSecrets,
  files: readonly DotenvFile[],
  { agentInherited = [] }: Pinned,
  parent?: RunEnvironment,
): Variables {
  const secrets = new Map([...renamed(parent?.secrets, (name) => `../${name}`), ...declaredSecrets(own)]);
  const known = new Set(secrets.values());
  const proxies = { path: 'the environment', variables: agentInherited.filter(([name]) => /_proxy$/i.test(name)) };
  for (const { path, variables = [] } of [...files, proxies]) {
    for (const [name, value] of variables) {
      for (const credential of credentialsIn(name, value)) {
        if (known.has(credential)) continue;
        let label = `${name} in ${basename(path)}`;
        while (secrets.has(label)) label += "'";
        secrets.set(label, credential);
        known.add(credential);
      }
    }
  }
  return secrets;
}

function renamed(secrets: Variables | undefined, rename: (name: string) => string): [string, string][] {
  return [...(secrets ?? [])].map(([name, value]) => [rename(name), value]);
}
