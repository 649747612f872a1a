import { findNode } from '../../services/logs/find-log.ts';
import { type Conversation, readConversation } from '../../services/runs/conversations.ts';
import { readRun } from '../../services/runs/read-runs.ts';
import { Failure } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { printConversation } from '../print/conversation.ts';
import { printJson } from '../print/output.ts';
import { targetRun } from '../workflow-argument.ts';

export async function transcript(call: Invocation): Promise<void> {
  const step = call.flags.text('step');
  const engine = await call.openEngine();
  const row = await targetRun(call, engine);
  const state = await readRun(engine, row);

  const nodes = step === undefined ? state.nodes.values() : [findNode(state, step)];
  const conversations: Conversation[] = [];
  for (const node of nodes) {
    const conversation = await readConversation(state, node);
    if (conversation) conversations.push(conversation);
  }
  if (conversations.length === 0) {
    const subject = `${step === undefined ? '' : `step "${step}" of `}run ${runLabel(row)}`;
    throw new Failure(
      `${subject} has no conversation: only an agent DAG and a chat.completion that has ended keep one`,
    );
  }
  if (call.flags.has('json')) printJson({ name: row.name, id: row.id, conversations });
  else conversations.forEach(printConversation);
}
