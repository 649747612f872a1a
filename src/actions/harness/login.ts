import { createHash } from 'node:crypto';
import type { ExecutionContext } from '../action.ts';
import { processEnvironment } from '../command/environment.ts';
import type { Login } from '../logins.ts';
import type { Candidate } from './invocation.ts';

/** The variables by which the CLIs choose an account, a service or the directory that holds their login. */
const ACCOUNT_VARIABLE =
  /^(HOME|CODEX_HOME|GH_TOKEN|(COPILOT_)?GITHUB_TOKEN|CLAUDE_CODE_USE_\w+)$|_(API_KEY|O?AUTH_TOKEN|BASE_URL|CONFIG_DIR|MODEL)$/;

/** Each model counts as a login of its own, since some limits are on one model, and a fallback may name another. */
export function loginOf({ name, provider, config }: Candidate, { scope }: ExecutionContext): Login {
  const variables = Object.entries(processEnvironment(scope)).filter(([key]) => ACCOUNT_VARIABLE.test(key));
  const parts = [provider.binary, provider.prefix, config.model, config.profile, variables.sort()];
  return { provider: name, login: createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16) };
}
