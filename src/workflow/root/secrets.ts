import { isManagedVariable } from '../../values/context-fields.ts';
import type { ActionCatalog } from '../action-spec.ts';
import { VARIABLE_NAME } from '../shapes/shape.ts';
import type { Field } from '../source/field.ts';
import { hintFor } from '../source/suggest.ts';
import type { SecretSource } from '../workflow.ts';

const PROVIDERS = ['env', 'file', 'vault'];
const UNSUPPORTED_PROVIDERS = ['aws', 'gcp', 'azure', 'alibaba', 'kubernetes'];
const REGISTRY_REF = /^[a-z0-9][a-z0-9-]*(\/[a-z0-9][a-z0-9-]*)*$/;

export function loadSecrets(root: Field, catalog: ActionCatalog): SecretSource[] {
  const names = new Set<string>();
  return root
    .at('secrets')
    .items()
    .map((item) => {
      const name = item.trimmed('name') ?? '';
      checkName(name, item.at('name'));
      if (names.has(name)) item.at('name').error(`duplicate secret name "${name}"`);
      names.add(name);
      checkSource(item);
      const options = new Map(
        item
          .at('options')
          .entries()
          .map(([key, option]) => [key, option.text]),
      );
      const source = { name, provider: item.trimmed('provider') ?? '', key: item.string('key') ?? '', options };
      const agent = item.trimmed('agent');
      const problem = agent && catalog.get('harness.run')?.whyNoAgent?.(agent, root.object);
      if (problem) item.at('agent').error(problem);
      return agent ? { ...source, agent } : source;
    });
}

function checkName(name: string, field: Field): void {
  const prefix = /^(DAGU|REPRISE)_/.exec(name)?.[0];
  if (!VARIABLE_NAME.test(name)) field.error(`secret name "${name}" must be a valid environment variable name`);
  else if (prefix) field.error(`secret name "${name}" must not start with ${prefix}`);
  else if (isManagedVariable(name)) {
    field.error(`secret name "${name}" collides with Dagu-managed runtime environment variable`);
  }
}

function checkSource(item: Field): void {
  const ref = item.trimmed('ref');
  const provider = item.trimmed('provider');
  const key = item.trimmed('key');
  if (ref ? provider || key : !provider || !key)
    item.error("exactly one of 'ref' or 'provider' plus 'key' is required");
  else if (provider) checkProvider(provider, item.at('provider'));
  else if (item.at('options').entries().length > 0)
    item.at('options').error("'options' cannot be used with registry ref");
  else if (REGISTRY_REF.test(ref ?? '')) item.at('ref').unsupported('secret registry ref');
  else item.at('ref').error('registry ref must be a slash-separated lowercase slug path');
}

function checkProvider(provider: string, field: Field): void {
  if (UNSUPPORTED_PROVIDERS.includes(provider)) field.unsupported(`secret provider ${provider}`);
  else if (!PROVIDERS.includes(provider)) {
    field.error(`unknown secret provider: ${provider}${hintFor(provider, PROVIDERS)}`);
  }
}
