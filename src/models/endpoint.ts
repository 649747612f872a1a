import type { Variables } from '../values/scope.ts';
import type { ModelEntry } from '../workflow/llm/block.ts';
import { describeUnknownProvider, findProvider, type ProviderName } from '../workflow/llm/providers.ts';
import { ModelFault } from './fault.ts';

/** Where one model is reached, and with which key. */
export interface Endpoint {
  readonly provider: ProviderName;
  readonly choice: ModelEntry;
  readonly baseUrl: string;
  /** Empty when a local server is called without one. */
  readonly key: string;
}

export function endpointOf(choice: ModelEntry, variables: Variables): Endpoint {
  if (choice.provider === '') throw new ModelFault('provider resolved to an empty value');
  if (choice.name === '') throw new ModelFault('model resolved to an empty value');
  const provider = findProvider(choice.provider);
  if (!provider) throw new ModelFault(describeUnknownProvider(choice.provider));

  const baseUrl = choice.base_url || provider.baseUrl;
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new ModelFault(`base_url must be an http or https URL, not "${baseUrl.replace(/[^/]*@/, '')}"`);
  }
  const keyName = choice.api_key_name || provider.keyName;
  const key = (keyName && variables.get(keyName)?.trim()) || '';
  if (key === '' && provider.keyName) {
    throw new ModelFault(
      `no API key: the run has no variable ${keyName}. Bind it in the workflow with secrets: [{name: ${keyName}, provider: env, key: ${keyName}}]`,
    );
  }
  if (/[^ -~]/.test(key))
    throw new ModelFault(`the API key in ${keyName} holds a line break or a character that is not ASCII`);
  return { provider: provider.name, choice, baseUrl, key };
}
