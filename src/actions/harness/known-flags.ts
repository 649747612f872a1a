/**
 * The long flags of each CLI that `test:full` runs: those in its help, and some that it hides or once had. A test keeps
 * them in step with the help. They serve only to tell a misspelling, so a flag that a later version adds still works.
 */
export const KNOWN_FLAGS: Readonly<Record<string, string>> = {
  claude: `
    add-dir advisor agent agents allow-account-switch allow-dangerously-skip-permissions allowed-tools allowedTools
    append-subagent-system-prompt append-subagent-system-prompt-file append-system-prompt append-system-prompt-file
    autocompact ax-screen-reader background bare betas bg brief channels chrome cloud continue
    dangerously-skip-permissions debug debug-file desktop disable-slash-commands disallowed-tools disallowedTools
    effort environment exclude-dynamic-system-prompt-sections fallback-model file fork-session forward-subagent-text
    from-pr help ide include-hook-events include-partial-messages init init-only input-format json-schema maintenance
    managed-settings max-budget-usd max-thinking-tokens max-turns mcp-config mcp-debug model name no-chrome
    no-session-persistence output-format permission-mode permission-prompt-tool permission-prompts
    plan-mode-instructions plugin-dir plugin-url print prompt-suggestions remote remote-control
    remote-control-session-name-prefix replay-user-messages restricted resume resume-session-at rewind-files safe-mode
    session-id setting-sources settings strict-mcp-config system-prompt system-prompt-file system-prompt-snapshot
    task-budget teammate-mode teleport thinking thinking-display tmux tools verbose version workload worktree`,
  cline: `
    acp auto-approve compaction config cwd data-dir help hooks-dir id json kanban key model plan provider retries
    system thinking timeout tui update verbose version worktree yolo zen`,
  codex: `
    add-dir approve-for-me cd cloud color config cyber-access-program dangerously-bypass-approvals-and-sandbox
    dangerously-bypass-hook-trust disable enable env ephemeral experimental-json full-auto help ignore-rules
    ignore-user-config image json local-provider model oss output-last-message output-schema profile remote
    remote-auth-token-env sandbox skip-git-repo-check strict-config thread-source trust version worktree yolo`,
  copilot: `
    acp add-dir add-github-mcp-tool add-github-mcp-toolset additional-mcp-config agent allow-all
    allow-all-mcp-server-instructions allow-all-paths allow-all-tools allow-all-urls allow-tool allow-url
    assisted-approval attachment auto-tier autopilot available-tools banner bash-env connect context continue
    deny-tool deny-url disable-builtin-mcps disable-client-telemetry disable-mcp-server disallow-temp-dir
    dynamic-retrieval enable-all-github-mcp-tools enable-mcp-server enable-memory environment-compute-id
    environment-host excluded-tools experimental extension-sdk-path fleet help interactive log-dir log-level
    max-ai-credits max-autopilot-continues mcp-github-auth mode model mouse name no-ask-user no-auto-update
    no-bash-env no-color no-custom-instructions no-eager-powershell-resolution no-experimental no-mouse no-remote
    no-remote-export output-format plain-diff plan plugin-dir prompt reasoning-effort remote remote-export resume
    screen-reader secret-env-vars session-id share share-gist silent stream trust-folder usage-output-file version
    yolo`,
  gemini: `
    accept-raw-output-risk acp admin-policy allowed-mcp-server-names allowed-tools approval-mode debug delete-session
    experimental-acp extensions help include-directories list-extensions list-models list-sessions model output-format
    policy prompt prompt-interactive raw-output resume sandbox screen-reader session-file session-id skip-trust
    version worktree yolo`,
  opencode: `
    agent attach auto command continue dir file fork format help interactive log-level model password port print-logs
    pure session thinking title username variant version`,
  pi: `
    agent-dir api-key append-system-prompt approve continue exclude-tools export extension fork help list-models mode
    model models name no-approve no-builtin-tools no-context-files no-extensions no-mcp no-prompt-templates no-session
    no-skills no-themes no-tools offline print prompt-template provider resume session session-dir session-id skill
    system-prompt theme thinking tools tui-mode use-theme verbose version`,
  qwen: `
    acp add-dir allowed-mcp-server-names allowed-tools append-system-prompt approval-mode auth-type bare channel
    chat-recording continue core-tools debug disabled-slash-commands exclude-tools experimental-lsp extensions
    fallback-model fork-session help include-directories include-partial-messages input-file input-format insecure
    json-fd json-file json-schema list-extensions max-session-turns max-subagent-depth max-tool-calls max-wall-time
    mcp-config model openai-api-key openai-base-url openai-logging openai-logging-dir output-format output-style
    prompt prompt-interactive proxy restore-ask-user-question resume safe-mode sandbox sandbox-image screen-reader
    session-id system-prompt telemetry telemetry-log-prompts telemetry-otlp-endpoint telemetry-otlp-protocol
    telemetry-outfile telemetry-target version worktree yolo`,
};
