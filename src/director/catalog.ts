import type { JsonObject } from '../values/json.ts';
import type { Step } from '../workflow/step.ts';
import type { Workflow } from '../workflow/workflow.ts';
import { goalStatuses } from './state.ts';
import { decodeArguments } from './tool-arguments.ts';
import type { Tool } from './transcript.ts';
import { stepToolName, workflowTool } from './workflow-tool.ts';

export const ASK_USER = 'ask_user';
export const SET_TASK_STATUS = 'set_task_status';

/** A declared step that the model may choose. */
export interface OfferedStep {
  readonly step: Step;
  /** The workflow that it runs, if that could be found. */
  readonly child?: Workflow;
  /** The names of the params that the step sets itself. Absent if the model may set none. */
  readonly pinned?: readonly string[];
}

type CheckedArguments = { readonly args?: JsonObject } | { readonly problem: string };

interface AgentAction {
  readonly step: string;
  readonly tool: Tool;
  check(argumentText: string): CheckedArguments;
}

export interface Catalog {
  readonly tools: readonly Tool[];
  /** By tool name. */
  readonly actions: ReadonlyMap<string, AgentAction>;
}

export function buildCatalog(offers: readonly OfferedStep[]): Catalog {
  const taken = new Set([ASK_USER, SET_TASK_STATUS]);
  const actions = offers.map((offer) => {
    const name = stepToolName(offer.step.id ?? offer.step.name, taken);
    taken.add(name);
    return actionOf(name, offer);
  });
  return {
    tools: [...actions.map(({ tool }) => tool), ...controlTools()],
    actions: new Map(actions.map((action) => [action.tool.name, action])),
  };
}

function actionOf(name: string, offer: OfferedStep): AgentAction {
  const { step, child, pinned } = offer;
  const description = descriptionOf(offer);
  if (!child || !pinned) {
    const tool = { name, description, parameters: { type: 'object', properties: {} } };
    return {
      step: step.name,
      tool,
      check: (argumentText): CheckedArguments => refuseArguments(name, offer, argumentText),
    };
  }
  // The step supplies its own values when it runs, so only their names matter here.
  const hidden = new Map(pinned.map((param) => [param, '']));
  const { tool, paramsFor } = workflowTool({ name, description, params: child.params, pinned: hidden });
  const check = (argumentText: string): CheckedArguments => {
    const checked = paramsFor(argumentText);
    if ('problem' in checked) return checked;
    const entries = checked.params.values.map(({ name = '', value }) => [name, value] as const);
    return { args: Object.fromEntries(entries.filter(([param]) => !hidden.has(param))) };
  };
  return { step: step.name, tool, check };
}

/** Rejects arguments rather than dropping them, or the model would believe that the step had used them. */
function refuseArguments(name: string, { step, child }: OfferedStep, argumentText: string): CheckedArguments {
  const decoded = decodeArguments(argumentText);
  if ('problem' in decoded) return decoded;
  if (Object.keys(decoded.value).length === 0) return {};
  const why = step.body.kind === 'child' && !child ? ' while its workflow is missing or broken' : '';
  return {
    problem: `action "${name}" takes no arguments${why}, so it was not run. Call it with {} to run it as it is written`,
  };
}

/** The tool's description. It never includes the step's command, which the provider has no need to see. */
function descriptionOf({ step: { name, description, body }, child }: OfferedStep): string {
  if (description) return description;
  if (body.kind === 'task') return `Asks a person, and pauses the run until they answer: ${body.prompt}`;
  if (body.kind === 'child') return child?.description || `Runs the workflow "${child?.name ?? body.workflow}".`;
  return `Runs the step "${name}".`;
}

function controlTools(): Tool[] {
  const text = (description: string): JsonObject => ({ type: 'string', description });
  const schema = (properties: JsonObject): JsonObject => ({
    type: 'object',
    properties,
    required: Object.keys(properties),
  });
  return [
    {
      name: ASK_USER,
      description: 'Asks a person one question, and pauses the run until they answer.',
      parameters: schema({ question: text('A question that can be answered without seeing this conversation.') }),
    },
    {
      name: SET_TASK_STATUS,
      description: 'Settles a task, or opens a settled one again. The run ends as soon as no task is open.',
      parameters: schema({
        task: text("The task's name."),
        status: { ...text('Its new status.'), enum: [...goalStatuses] },
        reason: text('Why, in a sentence, for whoever reads the run later.'),
      }),
    },
  ];
}
