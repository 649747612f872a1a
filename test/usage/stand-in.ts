/** A line of Claude Code's event stream, quoted for a shell. `$id` is the conversation. */
const line = (event) => `echo '${JSON.stringify({ session_id: "'$id'", ...event })}'`;

export const init = line({ type: 'system', subtype: 'init' });

export const says = (text, id = 'm', input = 100) =>
  line({ type: 'assistant', message: { id, content: [{ type: 'text', text }], usage: { input_tokens: input } } });

export const result = ({ tokens = 1000, usd = 0.4, reply = 'done', ...more } = {}) =>
  line({ type: 'result', result: reply, total_cost_usd: usd, modelUsage: { m: { inputTokens: tokens } }, ...more });

/** A `claude` that notes each call's arguments in `calls`, and then runs these lines. `$n` counts the calls. */
export function standInClaude(box, ...lines) {
  const note = `printf '%s ' "$@" | tr '\\n' ' ' >> <root>/calls; echo >> <root>/calls; n=$(wc -l < <root>/calls); id=talk-$$`;
  box.program('claude', [note, ...lines].join('\n'));
}

export const untilGo = 'until [ -e <root>/go ]; do sleep 0.05; done';

export const agent = (more = '') => `action: harness.run, with: {provider: claude, prompt: work${more}}`;

export const review = (after) => `
  - id: review
    depends: ${after}
    action: human.task
    with: {prompt: Merge?, push_back: {rewind_to: ${after}}}`;

/** A reply of 1,000 tokens that calls a tool, and the `config.yaml` in which it costs ten cents. */
export const works = (id) =>
  line({
    type: 'assistant',
    message: { id, model: 'm', content: [{ type: 'tool_use', name: 'Bash' }], usage: { input_tokens: 1000 } },
  });

export const dimeAReply = 'prices: {m: {input: 100, output: 0}}';
