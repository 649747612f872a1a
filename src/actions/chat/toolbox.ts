import { truncateResult } from '../../director/limits.ts';
import type { Tool, ToolCall } from '../../director/transcript.ts';
import { namedParams, type WorkflowTool, workflowTool } from '../../director/workflow-tool.ts';
import { Failure, StoreFailure } from '../../values/failure.ts';
import { canonicalJson, isObject, type JsonObject, textOf } from '../../values/json.ts';
import type { LlmBlock } from '../../workflow/llm/block.ts';
import { chatToolName, describeBadToolNames, isFromModel, offeredWorkflows } from '../../workflow/llm/tool-list.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import type { Attempt, ChildResult } from '../action.ts';

const DEFAULT_MAX_RESULT_BYTES = 524_288;

/** The workflows that a chat step offers as tools. */
export interface Toolbox {
  readonly tools: readonly Tool[];
  /** Runs a tool call. An error becomes the result that the model sees, and does not fail the step. */
  run(call: ToolCall): Promise<string>;
}

export async function openToolbox(llm: LlmBlock, attempt: Attempt): Promise<Toolbox> {
  const entries: (WorkflowTool & { readonly workflow: string })[] = [];
  for (const { name, params } of offeredWorkflows(llm)) {
    const workflow = await attempt.findWorkflow(name);
    entries.push({ ...toolOf(chatToolName(llm.dags ? name : workflow.name), workflow, params ?? {}), workflow: name });
  }
  const tools = entries.map(({ tool }) => tool);
  const fault = describeBadToolNames(tools.map(({ name }) => name));
  if (fault) throw new Failure(fault);

  let children = 0;
  async function resultOf(call: ToolCall): Promise<string> {
    const entry = entries.find(({ tool }) => tool.name === call.name);
    if (!entry) return `Error: tool "${call.name}" not found. Available: ${tools.map(({ name }) => name).join(', ')}`;
    const checked = entry.paramsFor(call.arguments);
    if ('problem' in checked) return `Error: ${checked.problem}`;
    try {
      children += 1;
      return describeChild(await attempt.runChild(entry.workflow, checked.params, `tool-${children}`));
    } catch (error) {
      if (!(error instanceof Failure) || error instanceof StoreFailure) throw error;
      return `Error: ${error.message}`;
    }
  }

  return {
    tools,
    async run(call): Promise<string> {
      attempt.signal.throwIfAborted();
      // Masked first, because a secret that is cut in two is no longer recognised.
      return truncateResult(attempt.mask(await resultOf(call)), llm.tool_result_max_bytes ?? DEFAULT_MAX_RESULT_BYTES);
    },
  };
}

function toolOf(name: string, workflow: Workflow, params: JsonObject): WorkflowTool {
  const declared = namedParams(workflow.params).map((param) => param.name);
  const pinned = new Map<string, string>();
  const descriptions = new Map<string, string>();
  for (const [key, value] of Object.entries(params)) {
    if (!declared.includes(key)) {
      throw new Failure(`tool "${name}" sets the param "${key}", which workflow "${workflow.name}" does not declare`);
    }
    if (!isFromModel(value)) pinned.set(key, textOf(value ?? ''));
    else if (isObject(value.from_ai) && value.from_ai.description)
      descriptions.set(key, textOf(value.from_ai.description));
  }
  const description = workflow.description ?? `Runs the workflow ${workflow.name}.`;
  return workflowTool({ name, description, params: workflow.params, pinned, descriptions });
}

/** A child that publishes outputs chooses what the model sees; otherwise it sees the child's output variables. */
function describeChild({ name, status, error, outputs, variables }: ChildResult): string {
  if (status !== 'succeeded' && status !== 'partially_succeeded') {
    return `Error: workflow "${name}" ended as ${status}${error ? `: ${error}` : ''}`;
  }
  const entries = Object.entries(Object.keys(outputs).length > 0 ? outputs : variables);
  if (entries.length === 0) return `Workflow "${name}" ${status.replace('_', ' ')}, with no outputs.`;
  return canonicalJson(Object.fromEntries(entries.map(([key, value]) => [key, textOf(value)])));
}
