import type { Variables } from '../values/scope.ts';
import type { ModelEntry } from '../workflow/llm/block.ts';
import { describeUnknownProvider, findProvider, type ProviderName } from '../workflow/llm/providers.ts';
import { ModelError } from './errors.ts';

/** Where one model is reached, and with which key. */
export interface Endpoint {
  readonly provider: ProviderName;
  readonly choice: ModelEntry;
  readonly baseUrl: string;
  /** Empty when a local server is called without one. */
  readonly key: string;
}

export function endpointOf(choice: ModelEntry, variables: Variables): Endpoint {
  if (choice.provider === '') throw new ModelError('provider resolved to an empty value');
  if (choice.name === '') throw new ModelError('model resolved to an empty value');
  const provider = findProvider(choice.provider);
  if (!provider) throw new ModelError(describeUnknownProvider(choice.provider));

  const baseUrl = choice.base_url || provider.baseUrl;
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new ModelError(`base_url must be an http or https URL, not "${baseUrl.replace(/[^/]*@/, '')}"`);
  }
  const keyName = choice.api_key_name || provider.keyName;
  const key = (keyName && variables.get(keyName)?.trim()) || '';
  if (key === '' && provider.keyName) {
    throw new ModelError(
      `no API key: the run has no variable ${keyName}. Bind it in the workflow with secrets: [{name: ${keyName}, provider: env, key: ${keyName}}]`,
    );
  }
  if (/[^ -~]/.test(key))
    throw new ModelError(`the API key in ${keyName} holds a line break or a character that is not ASCII`);
  return { provider: provider.name, choice, baseUrl, key };
}
