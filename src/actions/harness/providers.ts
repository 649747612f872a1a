import type { AgentProvider } from './provider.ts';

const npm = 'npm install -g';
const promptOnStdin = { readsPrompt: [], readsPromptOnly: true };

export const builtInProviders: Readonly<Record<string, AgentProvider>> = {
  aider: {
    binary: 'aider',
    promptFlag: '--message',
    foldsStdin: true,
    flagRules: {
      negated: [
        'analytics',
        'auto-accept-architect',
        'auto-commits',
        'auto-lint',
        'auto-test',
        'check-update',
        'detect-urls',
        'dirty-commits',
        'git',
        'gitignore',
        'suggest-shell-commands',
      ],
    },
    events: { reader: 'aider', flags: {}, formats: {} },
    install: 'pipx install aider-chat',
  },
  amp: { binary: 'amp', promptFlag: '-x', readsPrompt: ['-x'] },
  claude: {
    binary: 'claude',
    prefix: ['-p'],
    readsPrompt: [],
    flagRules: {
      negated: ['chrome', 'session-persistence'],
      allowLists: { tools: '', 'setting-sources': '' },
      joined: ['setting-sources'],
    },
    allowsCommand: { key: 'allowed-tools', tool: 'Bash' },
    writableDirKey: 'add-dir',
    events: {
      reader: 'claude',
      flags: { 'output-format': 'stream-json', verbose: true },
      formats: { 'output-format': ['stream-json', 'json'] },
      reports: 'cost',
      costCapKey: 'max-budget-usd',
      usageFlags: { 'include-partial-messages': true },
      schemaFlag: { key: 'json-schema', dialect: 'claude' },
      liveInputFlags: { 'input-format': 'stream-json', 'replay-user-messages': true },
      resume: { word: '--resume' },
    },
    install: `${npm} @anthropic-ai/claude-code`,
  },
  cline: {
    binary: 'cline',
    promptPosition: 'after_flags',
    refusesOneWord: true,
    flagRules: { worded: ['auto-approve'] },
    events: { reader: 'cline', flags: { json: true }, formats: { json: ['true'] } },
    install: `${npm} cline`,
  },
  codex: {
    binary: 'codex',
    prefix: ['exec'],
    readsPrompt: ['-'],
    defaults: { 'skip-git-repo-check': true },
    writableDirKey: 'add-dir',
    events: {
      reader: 'codex',
      flags: { json: true },
      formats: { json: ['true'], 'experimental-json': ['true'] },
      reports: 'tokens',
      schemaFlag: { key: 'output-schema', dialect: 'openai', inFile: true },
      resume: { word: 'resume', isSubcommand: true },
    },
    install: `${npm} @openai/codex`,
  },
  copilot: {
    binary: 'copilot',
    // With `-p` it ignores its standard input.
    ...promptOnStdin,
    defaults: { silent: true },
    flagRules: {
      negated: [
        'ask-user',
        'auto-update',
        'bash-env',
        'custom-instructions',
        'experimental',
        'remote',
        'remote-export',
      ],
      // It reads an empty list as no list, so it is given a name that no tool has.
      allowLists: { 'available-tools': 'none' },
    },
    events: {
      reader: 'copilot',
      flags: { 'output-format': 'json' },
      formats: { 'output-format': ['json'] },
      reports: 'tokens',
      usageFileKey: 'usage-output-file',
      resume: { word: '--resume', namingKey: 'session-id' },
    },
    unavailableExits: [{ code: 1, stderr: /^Error: No authentication information found/m, reason: 'not-logged-in' }],
    install: `${npm} @github/copilot`,
  },
  cursor: {
    binary: 'cursor-agent',
    prefix: ['-p'],
    foldsStdin: true,
    defaults: { trust: true },
    events: {
      reader: 'cursor',
      flags: { 'output-format': 'stream-json' },
      formats: { 'output-format': ['stream-json', 'json'] },
    },
    unavailableExits: [
      { code: 1, stderr: /^ActionRequiredError: You.ve hit your usage limit/m, reason: 'usage-limit' },
      { code: 1, stderr: /^Error: Authentication required/m, reason: 'not-logged-in' },
    ],
  },
  deepseek: { binary: 'dsh', prefix: ['--profile', 'headless'], promptPosition: 'after_flags', foldsStdin: true },
  droid: { binary: 'droid', prefix: ['exec'], foldsStdin: true },
  gemini: {
    binary: 'gemini',
    promptFlag: '-p',
    readsPrompt: [],
    // Without these it refuses a new directory, or hides its edit tools from the model, which then reports no denial.
    defaults: { 'skip-trust': true, 'approval-mode': 'auto_edit' },
    replacedBy: { 'approval-mode': ['yolo', 'y'] },
    flagRules: { allowLists: { extensions: 'none', 'allowed-mcp-server-names': 'none' } },
    events: {
      reader: 'gemini',
      reports: 'tokens',
      flags: { 'output-format': 'stream-json' },
      formats: { 'output-format': ['stream-json'], o: ['stream-json'] },
      resume: { word: '--resume', forgetsWhenStopped: true },
    },
    // After a refused request, its exit code is the HTTP status modulo 256.
    unavailableExits: [
      { code: 41, reason: 'not-logged-in' },
      { code: 401 % 256, reason: 'not-logged-in' },
      { code: 429 % 256, reason: 'usage-limit' },
    ],
    install: `${npm} @google/gemini-cli`,
  },
  goose: {
    binary: 'goose',
    prefix: ['run'],
    promptFlag: '--text',
    readsPrompt: ['--instructions', '-'],
    foldsStdin: true,
    defaults: { quiet: true },
  },
  kiro: { binary: 'kiro-cli', prefix: ['chat', '--no-interactive'], flagRules: { allowLists: { 'trust-tools': '' } } },
  opencode: {
    binary: 'opencode',
    prefix: ['run'],
    // It would put quotes and backslashes into an argument.
    ...promptOnStdin,
    events: {
      reader: 'opencode',
      reports: 'cost',
      flags: { format: 'json' },
      formats: { format: ['json'] },
      resume: { word: '--session' },
    },
    install: `${npm} opencode-ai`,
  },
  pi: {
    binary: 'pi',
    prefix: ['-p'],
    // It would read an argument that begins with `@` as the name of a file.
    ...promptOnStdin,
    flagRules: {
      negated: ['approve', 'builtin-tools', 'context-files', 'extensions', 'mcp', 'session', 'skills', 'tools'],
      allowLists: { tools: '' },
      joined: ['tools', 'exclude-tools', 'models'],
    },
    events: {
      reader: 'pi',
      reports: 'cost',
      flags: { mode: 'json' },
      formats: { mode: ['json'] },
      resume: { word: '--session' },
    },
    unavailableExits: [{ code: 1, stderr: /^No API key found for /m, reason: 'not-logged-in' }],
    install: `${npm} @earendil-works/pi-coding-agent`,
  },
  qwen: {
    binary: 'qwen',
    promptFlag: '-p',
    readsPrompt: [],
    flagRules: {
      negated: ['chat-recording', 'telemetry', 'telemetry-log-prompts'],
      allowLists: { extensions: 'none', 'allowed-mcp-server-names': 'none', 'core-tools': 'none' },
    },
    events: {
      reader: 'qwen',
      reports: 'tokens',
      flags: { 'output-format': 'stream-json' },
      formats: { 'output-format': ['stream-json'], o: ['stream-json'] },
      resume: { word: '--resume' },
      schemaFlag: { key: 'json-schema', dialect: 'claude' },
    },
    install: `${npm} @qwen-code/qwen-code`,
  },
};
