import type { DialoguePlan } from '../../process/dialogues/dialogue.ts';
import { Failure } from '../../values/failure.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import type { SourceLocation } from '../../workflow/problem.ts';
import type { Attempt } from '../action.ts';
import type { AgentRequest, Candidate } from './invocation.ts';
import type { AgentProvider } from './provider.ts';

// Entries of `harnesses` with `protocol: acp`, whose agents speak the Agent Client Protocol.

const ACP_PERMISSIONS = ['deny', 'allow'];

const REMOTE_KEYS = ['url', 'cwd', 'headers', 'ca_file', 'bearer_subprotocol'];
const PROMPT_KEYS = ['prompt_mode', 'prompt_flag', 'prompt_position'];

export const ACP_PROVIDER: Partial<AgentProvider> = {
  readsPrompt: [],
  readsPromptOnly: true,
  events: { reader: 'acp', flags: {}, formats: {}, reports: 'tokens', resume: {} },
};

/** Returns false if the definition is of a remote agent, about which there is no more to say. */
export function checkAcpDefinition(definition: JsonObject, location: SourceLocation): boolean {
  const { protocol, transport } = definition;
  const isRemote = transport === 'websocket' || transport === 'http';
  const remoteKey = isRemote ? 'transport' : REMOTE_KEYS.find((key) => key in definition);
  if (remoteKey) {
    const message = 'ACP over a network is unsupported; start the agent with binary, over stdio';
    location.at(remoteKey).error(message, 'remote ACP');
    return false;
  }
  if (protocol !== 'acp' && transport != null) location.at('transport').error('transport needs protocol: acp');
  for (const key of protocol === 'acp' ? PROMPT_KEYS.filter((each) => definition[each] != null) : [])
    location.at(key).error(`${key} cannot be used with protocol: acp, which carries the prompt itself`);
  return true;
}

export function permissionProblem(value: Json | undefined): string | undefined {
  const isValid = value == null || ACP_PERMISSIONS.includes(String(value)) || String(value).includes('${');
  return isValid ? undefined : 'acp_permission must be deny or allow';
}

/** In a sandbox, which is then the boundary, an agent may use its tools unless the step says otherwise. */
export function acpDialogue(
  { provider, config }: Candidate,
  { conversation }: AgentRequest,
  { step, isSandboxed }: Attempt,
): DialoguePlan | undefined {
  if (provider.events?.reader !== 'acp') return undefined;
  // The agent would be told the host's directory, which is not the one that it has.
  if (step.container) throw new Failure('harness: ACP is not supported inside containers');
  const permission = config.acp_permission ?? (isSandboxed ? 'allow' : 'deny');
  if (!ACP_PERMISSIONS.includes(String(permission))) throw new Failure('harness: acp_permission must be deny or allow');
  return { protocol: 'acp', conversation, allowsTools: permission === 'allow' };
}
