import type { JsonObject } from '../../values/json.ts';

interface KnownAgent {
  /** The flags that let it edit files and no more, for where no sandbox holds it. Absent if it has none. */
  readonly editsOnly?: JsonObject;
  /** The variables in which it looks for a key, in place of a login. */
  readonly keyVariables?: readonly string[];
}

/**
 * The agents that `do` looks for, in order. Others, such as `goose` and `pi`, share their command's name with unrelated
 * programs, so they have to be asked for.
 */
export const knownAgents: ReadonlyMap<string, KnownAgent> = new Map(
  Object.entries<KnownAgent>({
    claude: {
      editsOnly: { permission_mode: 'acceptEdits' },
      keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
    },
    codex: { editsOnly: { sandbox: 'workspace-write' }, keyVariables: ['CODEX_API_KEY'] },
    gemini: { editsOnly: { approval_mode: 'auto_edit' }, keyVariables: ['GEMINI_API_KEY'] },
    copilot: { editsOnly: { allow_tool: 'write' }, keyVariables: ['COPILOT_GITHUB_TOKEN'] },
    qwen: { editsOnly: { approval_mode: 'auto-edit' } },
    opencode: {},
    cursor: { keyVariables: ['CURSOR_API_KEY'] },
  }),
);
