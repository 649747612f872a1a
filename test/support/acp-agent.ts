/**
 * An ACP agent whose prompt says what it does. In the directory that is its argument, it notes all that
 * it receives in `heard`, and waits for `go`.
 */
export const ACP_AGENT = `
const fs = require('node:fs');
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (update) => send({ method: 'session/update', params: { sessionId: 's', update } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const options = ['allow_always', 'reject_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, name: kind, optionId: 'o-' + kind }));
let turn;
const end = (stopReason) => send({ id: turn, result: { stopReason, usage: { inputTokens: 60, cachedReadTokens: 40, outputTokens: 5, totalTokens: 105 } } });
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  fs.appendFileSync(process.argv[2] + '/heard', line + '\\n');
  const { id, method, params, result } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } });
  if (method === 'session/new') send({ id, result: { sessionId: 's' } });
  if (method === 'session/load') say('Old news. '), send({ id, result: {} });
  if (id === 'ask') say('{"chose": "' + result.outcome.optionId + '"}'), end('end_turn');
  if (method !== 'session/prompt') return;
  turn = id;
  const { text } = params.prompt[0];
  if (text === 'refuse') return end('refusal');
  if (text === 'crash') return say('Half'), process.exit(3);
  const waiting = setInterval(() => {
    if (!fs.existsSync(process.argv[2] + '/go')) return;
    clearInterval(waiting);
    say('Let me see. ');
    update({ sessionUpdate: 'tool_call', toolCallId: 't', title: 'Shell', rawInput: { command: 'make' } });
    send({ id: 'file', method: 'fs/read_text_file', params: { sessionId: 's', path: '/any' } });
    send({ id: 'ask', method: 'session/request_permission', params: { sessionId: 's', toolCall: { toolCallId: 't', title: 'make' }, options } });
  }, 20);
});`;
