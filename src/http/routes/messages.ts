import * as z from 'zod';
import { arrival } from '../../api/schemas/messages.ts';
import { tellAgent } from '../../services/runs/tell.ts';
import { RUN } from '../route.ts';
import { rowOf, runRoutes } from '../run-route.ts';

const body = z.object({
  text: z.string(),
  stepName: z.string().optional().describe("A step's id, name or node id. By default, the one agent that is working."),
});
const response = z.object({
  step: z.string(),
  subDAGRunId: z.string().optional().describe('The child run that has the step.'),
  arrival,
  description: z.string().describe('`arrival`, as a sentence.'),
});

export const messageRoutes = runRoutes(
  'POST /tell',
  { summary: 'Give a message to a coding agent', needs: RUN, body, response },
  async (call) => {
    const { text, stepName: step } = call.body;
    const senderMarks = await call.caller.marks?.();
    return tellAgent(call.engine, await rowOf(call), { text, step, actor: call.actor, senderMarks });
  },
);
