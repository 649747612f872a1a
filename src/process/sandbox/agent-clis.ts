/** What a coding agent's CLI needs inside the sandbox. Paths are as in `home-paths.ts`. */
export interface AgentCli {
  /** Where it keeps its state. The fields are those of `AgentState`. */
  readonly dirs: readonly {
    readonly path: string;
    readonly variable?: string;
    readonly credentials?: readonly string[];
    readonly beside?: string;
  }[];
  /** Its model service, and where it renews a login. */
  readonly hosts?: readonly string[];
}

const ANTHROPIC = ['api.anthropic.com', 'platform.claude.com', 'claude.ai'];
const OPENAI = ['api.openai.com', 'auth.openai.com', 'chatgpt.com'];
const GOOGLE = ['generativelanguage.googleapis.com', 'cloudcode-pa.googleapis.com', 'oauth2.googleapis.com'];
/** For a CLI that works with any provider. */
const ANY = [...ANTHROPIC, ...OPENAI, ...GOOGLE, 'openrouter.ai'];

const dirs = (...paths: string[]): AgentCli['dirs'] => paths.map((path) => ({ path }));

/** By the name of the built-in provider. */
export const AGENT_CLIS: Readonly<Record<string, AgentCli>> = {
  aider: { dirs: dirs('.aider'), hosts: ANY },
  amp: { dirs: dirs('.config/amp', '.local/share/amp'), hosts: ['ampcode.com'] },
  claude: {
    dirs: [
      { path: '.claude', variable: 'CLAUDE_CONFIG_DIR', credentials: ['.credentials.json'], beside: '.claude.json' },
    ],
    hosts: ANTHROPIC,
  },
  cline: { dirs: dirs('.cline', '.cline/data', '.cline/data/settings'), hosts: [...ANY, 'api.cline.bot'] },
  codex: { dirs: [{ path: '.codex', variable: 'CODEX_HOME', credentials: ['auth.json'] }], hosts: OPENAI },
  copilot: {
    dirs: [{ path: '.copilot', variable: 'COPILOT_HOME' }],
    hosts: ['api.github.com', 'githubcopilot.com', '*.githubcopilot.com'],
  },
  cursor: {
    dirs: [{ path: '.cursor' }, { path: '.config/cursor', credentials: ['auth.json'] }],
    hosts: ['*.cursor.sh'],
  },
  deepseek: { dirs: [{ path: '.dsh', variable: 'DSH_HOME' }], hosts: ['api.deepseek.com'] },
  droid: { dirs: [{ path: '.factory', credentials: ['auth.json'] }], hosts: ['*.factory.ai'] },
  gemini: { dirs: [{ path: '.gemini', credentials: ['oauth_creds.json'] }], hosts: GOOGLE },
  goose: { dirs: dirs('.config/goose', '.local/share/goose', '.local/state/goose'), hosts: ANY },
  kiro: { dirs: dirs('.kiro', '.local/share/kiro-cli') },
  opencode: {
    dirs: [
      { path: '.local/share/opencode', credentials: ['auth.json'] },
      ...dirs('.config/opencode', '.local/state/opencode'),
    ],
    hosts: [...ANY, 'opencode.ai', 'models.opencode.ai'],
  },
  pi: { dirs: [{ path: '.pi/agent', variable: 'PI_CODING_AGENT_DIR', credentials: ['auth.json'] }], hosts: ANY },
  qwen: {
    dirs: [{ path: '.qwen', credentials: ['oauth_creds.json'] }],
    hosts: ['*.qwen.ai', 'dashscope.aliyuncs.com'],
  },
};
