import { type GetPromptResult, type Prompt, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';

interface Template {
  readonly name: string;
  readonly description: string;
  /** Each argument's description. All are required. */
  readonly takes: Record<string, string>;
  text(given: Record<string, string>): string;
}

const SAVE = 'Check it with dagu_change in preview mode, fix what that reports, and apply it once I agree.';

const templates: readonly Template[] = [
  {
    name: 'dagu_create_dag',
    description: 'Write a new workflow',
    takes: { goal: 'What it should do' },
    text: ({ goal }): string => `Read dagu://reference/authoring, then write a workflow. ${SAVE}\n\nIts goal: ${goal}`,
  },
  {
    name: 'dagu_edit_dag',
    description: 'Change a workflow',
    takes: { name: "The workflow's name", change: 'What should be different' },
    text: ({ name, change }): string =>
      `Read the workflow ${name} with dagu_read, target dag_spec. Make the change below and keep the rest as it is. ` +
      `${SAVE}\n\nThe change: ${change}`,
  },
  {
    name: 'dagu_debug_failed_run',
    description: 'Find out why a run failed',
    takes: { name: "The workflow's name", dagRunId: "The run's id, or latest" },
    text: ({ name, dagRunId }): string =>
      `Read run ${dagRunId} of the workflow ${name} with dagu_read, then the log of each step that failed, then ` +
      'the workflow. Tell me the cause and the smallest fix. Ask before you change or retry anything.',
  },
];

export function listPrompts(): Prompt[] {
  return templates.map(({ name, description, takes }) => ({
    name,
    description,
    arguments: Object.entries(takes).map(([name, description]) => ({ name, description, required: true })),
  }));
}

export function getPrompt(name: string, given: Record<string, string> = {}): GetPromptResult {
  const template = templates.find((each) => each.name === name);
  if (!template) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown prompt: ${name}.`);
  const missing = Object.keys(template.takes).find((argument) => !given[argument]?.trim());
  if (missing) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The ${missing} argument is required.`);
  const { description } = template;
  return { description, messages: [{ role: 'user', content: { type: 'text', text: template.text(given) } }] };
}
