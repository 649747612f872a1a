import * as z from 'zod';
import { backlogFields, doOptions } from '../../api/schemas/do.ts';
import { remember } from '../../api/schemas/lessons.ts';
import { skill } from '../../api/schemas/setup.ts';
import { badInput } from '../errors.ts';
import { choice, isOneOf, jsonObject, parseInput, required, takesOnly, text } from '../input.ts';
import type { Fields } from '../tool.ts';

const ALWAYS = ['action', 'name', 'targetType', 'dagRunId', 'wait', 'waitTimeoutSeconds'];
const NEW_RUN = ['spec', 'params', 'labels', 'singleton', 'noReuse'];
const DECISION = ['stepName', 'subDAGRunId', 'attemptId', 'expectedRound', 'expectedIteration'];

const OWN_FIELDS = {
  start: NEW_RUN,
  enqueue: [...NEW_RUN, 'queue', 'title', 'after'],
  do: ['task', 'print', ...Object.keys(doOptions.shape), ...Object.keys(backlogFields.shape)],
  retry: ['stepName', 'includeDownstream'],
  stop: [],
  tell: ['message', 'stepName', 'subDAGRunId'],
  approve: [...DECISION, 'inputs', 'candidate'],
  reject: [...DECISION, 'reason'],
  push_back: [...DECISION, 'inputs', 'candidate', 'fromRound', 'remember'],
  fork: ['round', 'stepName', 'newDagRunId'],
  open: [],
  init: ['skill', ...Object.keys(doOptions.shape)],
  doctor: ['repository'],
};
type Action = keyof typeof OWN_FIELDS;
const ACTIONS = Object.keys(OWN_FIELDS) as Action[];

export const schema = z.strictObject({
  action: choice(
    ACTIONS,
    'do gives a task to a coding agent in a repository; init writes its workflow, and doctor checks what it needs. approve also completes a human task. reject is for approval gates only.',
  ),
  name: text("The workflow's name. It also names an inline spec. For do, init and doctor, it is do."),
  targetType: choice(['dag', 'inline_spec', 'run'], 'It follows from the other fields.'),
  spec: text('For start and enqueue: YAML to run without saving it.'),
  dagRunId: text('The run. For start, enqueue and do, an id of your choice, if you want one.'),
  params: z.union([z.string(), jsonObject()]).optional().describe('For start and enqueue: k=v words, or an object.'),
  labels: z.array(z.string()).optional().describe('For start and enqueue: key=value or key.'),
  singleton: z.boolean().optional().describe('For start and enqueue: refuse if the workflow has a live run.'),
  noReuse: z.boolean().optional().describe('Accepted for start and enqueue. No step is ever reused.'),
  queue: text('For enqueue.'),
  title: text("For enqueue: the run's title in lists."),
  after: text('For enqueue: a run, as name:id, that must succeed before this one starts.'),
  task: text('For do: what the agent should do. Its first line becomes the commit message.'),
  print: z.boolean().optional().describe('For do: only show what would run.'),
  ...doOptions.partial().shape,
  ...backlogFields.shape,
  skill,
  stepName: text('The step to decide on, to retry, or whose coding agent to tell.'),
  message: z.string().optional().describe('For tell: what to say to the coding agent that is working.'),
  includeDownstream: z.boolean().optional().describe('For retry with stepName.'),
  inputs: jsonObject().optional().describe("For approve, the form's values; for push_back, the feedback form's."),
  reason: z.string().max(16_384).optional().describe('For reject.'),
  subDAGRunId: text('For a decision or tell: the child run that has the step.'),
  attemptId: text(
    'For a decision: as you read it with the step. The decision is refused if the work has changed since.',
  ),
  expectedRound: z.int().min(1).optional().describe('For a decision: refuse it in any other round.'),
  expectedIteration: z.int().min(0).optional().describe('For a decision: refuse it at any other push-back iteration.'),
  candidate: z.int().min(1).optional().describe("For approve and push_back: which of the round's candidates."),
  fromRound: z.int().min(1).optional().describe("For push_back in a workspace: put this round's files back first."),
  remember: remember.describe(
    'For push_back in a workspace: lessons for the agents of later runs, if the person asks.',
  ),
  round: z.int().min(1).optional().describe('For fork: the round at which the new run waits, with its own workspace.'),
  newDagRunId: text("For fork: the new run's id. With one, a call that is repeated makes no second fork."),
  wait: z.boolean().optional().describe('Answer once the run has finished or waits for a person.'),
  waitTimeoutSeconds: z.int().min(1).max(300).optional().describe('With wait; 60 by default.'),
});

export type ExecuteInput = z.infer<typeof schema> & { readonly action: Action; readonly name: string };

export function executeInput(given: object, echo: Fields): ExecuteInput {
  const input = parseInput(schema, given);
  Object.assign(echo, {
    action: input.action,
    targetType: input.targetType,
    dagName: input.name,
    dagRunId: input.dagRunId,
  });
  const action = required(input, 'action');
  if (!isOneOf(ACTIONS, action)) throw badInput('action', `Unknown action "${action}"; use ${ACTIONS.join(', ')}.`);
  const isOfRepository = isOneOf(['do', 'init', 'doctor'], action);
  const isNew = action === 'start' || action === 'enqueue' || isOfRepository;
  const { targetType = isNew ? (input.spec === undefined ? 'dag' : 'inline_spec') : 'run' } = input;
  echo.targetType = targetType;

  takesOnly(input, [...ALWAYS, ...OWN_FIELDS[action]], `action ${action}`);
  const types = isNew ? ['dag', 'inline_spec'] : ['run'];
  if (!types.includes(targetType))
    throw badInput('targetType', `Action ${action} takes targetType ${types.join(' or ')}.`);
  const name = isOfRepository ? 'do' : required(input, 'name');
  if (targetType === 'inline_spec') required(input, 'spec');
  else if (input.spec !== undefined) throw badInput('spec', 'The spec field needs targetType inline_spec.');
  if (!isNew) required(input, 'dagRunId');
  if (action === 'tell') required(input, 'message');
  else if (isOneOf(['approve', 'reject', 'push_back'], action)) required(input, 'stepName');
  if (input.includeDownstream && !input.stepName) {
    throw badInput('includeDownstream', 'The includeDownstream field needs stepName.');
  }
  if (input.waitTimeoutSeconds && !input.wait) {
    throw badInput('waitTimeoutSeconds', 'The waitTimeoutSeconds field needs wait.');
  }
  return { ...input, action, name };
}
