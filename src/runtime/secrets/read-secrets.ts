import { Failure } from '../../values/failure.ts';
import type { SecretSource } from '../../workflow/workflow.ts';
import { readEnvSecret, readFileSecret, type SecretContext, type SecretProvider } from './provider.ts';
import { readVaultSecret } from './vault.ts';

const providers: Readonly<Record<string, SecretProvider>> = {
  env: readEnvSecret,
  file: readFileSecret,
  vault: readVaultSecret,
};

/** Tries every secret, so that one attempt tells of all that are missing, and those that were read can be masked. */
export async function readSecrets(
  sources: readonly SecretSource[],
  from: SecretContext,
): Promise<{ values: Map<string, string>; failures: string[] }> {
  const values = new Map<string, string>();
  const failures: string[] = [];
  const outcomes = await Promise.all(sources.map(async (source) => [source, await tryToRead(source, from)] as const));
  for (const [{ name, provider }, outcome] of outcomes) {
    if (typeof outcome === 'string') values.set(name, outcome);
    else failures.push(`failed to resolve secret "${name}" from provider "${provider}": ${outcome.message}`);
  }
  return { values, failures };
}

async function tryToRead(source: SecretSource, from: SecretContext): Promise<string | Failure> {
  const read = Object.hasOwn(providers, source.provider) ? providers[source.provider] : undefined;
  if (!read) {
    return new Failure(`unknown secret provider: ${source.provider} (supported: ${Object.keys(providers).join(', ')})`);
  }
  try {
    const value = await read(source, from);
    return value.includes('\0') ? new Failure('the value holds a NUL byte, which no variable can') : value;
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}
