import * as z from 'zod';
import { arrivals } from '../../run/messages.ts';
import { time } from './common.ts';

export const arrival = z
  .enum(arrivals)
  .describe('Into the running turn, by interrupting and resuming the agent, or in the prompt of its next attempt.');

export const toldMessage = z
  .object({
    step: z.string(),
    text: z.string(),
    by: z.string(),
    at: time,
    delivered: z
      .enum([...arrivals, 'child'])
      .optional()
      .describe('How it reached the agent; absent until it has. `child`: the child run that has the agent says how.'),
  })
  .meta({ id: 'ToldMessage' });
