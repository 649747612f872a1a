import { type Conversation, readConversation } from '../../engine/requests/conversations.ts';
import { findRun, readRun } from '../../engine/requests/find-run.ts';
import { findStep } from '../../run/retry.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { printConversation } from '../print/conversation.ts';
import { printJson } from '../print/output.ts';
import { targetName } from '../workflow-argument.ts';

export async function transcript(call: Invocation): Promise<void> {
  const id = call.flags.text('run-id');
  const childId = call.flags.text('sub-run-id');
  const step = call.flags.text('step');
  if (childId && !id) throw new Failure('--sub-run-id requires --run-id');
  const engine = await call.openEngine();
  const row = await findRun(engine, { name: targetName(call), id, childId });
  const state = await readRun(engine, row);

  const nodes = step === undefined ? state.nodes.values() : [state.nodes.get(step) ?? findStep(state, step)];
  const conversations: Conversation[] = [];
  for (const node of nodes) {
    const conversation = await readConversation(state, node);
    if (conversation) conversations.push(conversation);
  }
  if (conversations.length === 0) {
    const subject = `${step === undefined ? '' : `step "${step}" of `}run ${row.name}:${row.id}`;
    throw new Failure(
      `${subject} has no conversation: only an agent DAG and a chat.completion that succeeded keep one`,
    );
  }
  if (call.flags.has('json')) printJson({ name: row.name, id: row.id, conversations });
  else conversations.forEach(printConversation);
}
