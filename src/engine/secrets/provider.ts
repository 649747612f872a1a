import type { Settings } from '../../settings/settings.ts';
import type { Variables } from '../../values/scope.ts';
import type { SecretSource } from '../../workflow/workflow.ts';

export interface SecretPlace {
  /** The workflow's own variables: root `env` and dotenv files. */
  readonly variables: Variables;
  readonly host: Variables;
  /** Where a relative path is tried, in order. */
  readonly dirs: readonly string[];
  readonly settings: Settings;
}

/** Gives a secret's value, or throws a Failure that shows no secret and no token. */
export type SecretProvider = (source: SecretSource, from: SecretPlace) => string | Promise<string>;
