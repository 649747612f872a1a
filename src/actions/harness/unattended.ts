import type { JsonObject } from '../../values/json.ts';
import { writtenValue } from './flags.ts';
import type { Candidate } from './invocation.ts';

interface Unattended {
  readonly flags: JsonObject;
  /** Further keys by which a step chooses the agent's permissions itself. */
  readonly unless?: readonly string[];
}

/** The flags with which each CLI asks nobody, and starts no sandbox of its own. */
const UNATTENDED: Readonly<Record<string, Unattended>> = {
  aider: { flags: { 'yes-always': true } },
  amp: { flags: { 'dangerously-allow-all': true } },
  // It refuses `bypassPermissions` as root.
  claude: {
    flags: {
      'permission-mode': 'acceptEdits',
      'allowed-tools': ['Bash', 'Read', 'Edit', 'Write', 'NotebookEdit', 'Glob', 'Grep', 'WebFetch', 'WebSearch'],
    },
    unless: ['allowedTools', 'dangerously-skip-permissions'],
  },
  codex: {
    flags: { sandbox: 'danger-full-access' },
    unless: ['s', 'full-auto', 'yolo', 'dangerously-bypass-approvals-and-sandbox'],
  },
  copilot: { flags: { 'allow-all-tools': true }, unless: ['allow-tool', 'allow-all', 'yolo'] },
  cursor: { flags: { force: true } },
  gemini: { flags: { 'approval-mode': 'yolo' }, unless: ['yolo', 'y', 'allowed-tools'] },
  qwen: { flags: { 'approval-mode': 'yolo' }, unless: ['yolo', 'y', 'allowed-tools'] },
};

/** The sandbox is the boundary, so an agent in it may use its tools freely, unless the step says what it may do. */
export function withUnattendedFlags(candidate: Candidate): Candidate {
  const { flags = {}, unless = [] } = UNATTENDED[cliOf(candidate)] ?? {};
  const hasChosen = [...Object.keys(flags), ...unless].some((key) => writtenValue(candidate.config, key) !== undefined);
  return hasChosen || candidate.provider.custom
    ? candidate
    : { ...candidate, config: { ...candidate.config, ...flags } };
}

/** The built-in CLI that a provider is or wraps. A custom one may run it too, as `claude-agent-acp` does. */
export function cliOf({ name, provider }: Candidate): string {
  return provider.extends ?? (provider.custom ? (/([^/-]*)[^/]*$/.exec(provider.binary)?.[1] ?? '') : name);
}
