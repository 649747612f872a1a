import { catalog } from '../../src/actions/catalog.ts';
import { workflowSchema } from '../../src/workflow/json-schema.ts';
import { code, markdownTable, page } from './markdown.ts';

/** The part of JSON Schema that the pages read. */
export interface Schema {
  readonly description?: string;
  readonly deprecationMessage?: string;
  readonly type?: string | string[];
  readonly enum?: string[];
  readonly anyOf?: Schema[];
  readonly properties?: Record<string, Schema>;
  readonly items?: Schema;
  readonly definitions?: Record<string, Schema>;
}

const YAML_NAMES: Readonly<Record<string, string>> = { string: 'text', array: 'list', object: 'map' };

/** The pages that explain a key, or each key of a group. */
const TOPICS: Readonly<Record<string, string>> = {
  'values.md#params': 'params',
  'values.md#consts': 'consts',
  'values.md#variables': 'env dotenv',
  'values.md#secrets': 'secrets',
  'values.md#outputs': 'output outputs output_schema',
  'workflow-file.md#step-order': 'type depends',
  'workflow-file.md#defaults': 'defaults',
  'workflow-file.md#custom-actions': 'actions',
  'commands.md': 'run shell stdin working_dir preconditions',
  'actions.md': 'action',
  'execution.md#continue_on': 'continue_on',
  'execution.md#repeat_policy': 'repeat_policy',
  'execution.md#handlers': 'handler_on',
  'execution.md#foreach': 'foreach',
  'execution.md#parallel': 'parallel',
  'execution.md#logs-and-artifacts': 'artifacts stdout stderr',
  'outer-loops.md#approval-gates': 'approval',
  'agent-dags.md#goals': 'tasks',
  'coding-agents.md': 'harness harnesses session',
  'models.md#the-llm-block': 'llm',
  'cost-and-budgets.md#budgets': 'budget',
  'scheduling.md': 'schedule catchup_window overlap_policy queue hist_retention_days hist_retention_runs',
  'notifications.md#a-workflows-own-mail': 'smtp mail_on error_mail info_mail wait_mail mail_on_error',
  'webhooks.md': 'webhook',
  'deployment.md': 'worker_selector pass_env',
};

/** Their own pages have tables of their keys. */
const NOT_EXPANDED = ['defaults', 'llm', 'harness', 'schedule'];

export function typeOf(schema: Schema): string {
  const choices = schema.enum ?? schema.anyOf?.[0]?.enum;
  const types = [schema, ...(schema.anyOf ?? [])].flatMap(({ type }) => type ?? []).filter((type) => type !== 'null');
  const names = types.flatMap((type) => (choices && type === 'string' ? [] : (YAML_NAMES[type] ?? type)));
  return [...(choices ?? []).map(code), ...new Set(names)].join(', ');
}

function row(path: string, schema: Schema, more: readonly string[] = []): string[] {
  const topic = Object.keys(TOPICS).find((link) => TOPICS[link]?.split(' ').includes(path));
  const meaning = [
    schema.description ?? 'See the linked page.',
    more.length > 0 ? `Its keys include ${more.map(code).join(', ')}.` : [],
  ].flat();
  return [topic ? `[${code(path)}](${topic})` : code(path), typeOf(schema), meaning.join(' ')];
}

/** A row for each key, followed by one for each of its own keys that has a description. */
function keysTable({ properties = {} }: Schema = {}): string {
  const current = Object.entries(properties).filter(([, schema]) => !schema.deprecationMessage);
  const rows = current.flatMap(([key, schema]) => {
    const inner = NOT_EXPANDED.includes(key) ? [] : Object.entries(schema.properties ?? schema.items?.properties ?? {});
    const prefix = schema.properties ? key : `${key}[]`;
    const plain = inner.flatMap(([name, each]) => (each.description ? [] : name));
    const described = inner.filter(([, each]) => each.description);
    return [row(key, schema, plain), ...described.map(([name, each]) => row(`${prefix}.${name}`, each))];
  });
  return markdownTable(['Key', 'Type', 'Meaning'], rows);
}

export function workflowKeysPage(): string {
  const schema = workflowSchema(catalog) as Schema;
  return page(
    'Workflow keys',
    'the schema of workflow files',
    'A linked key leads to the page that explains it. [The workflow file](workflow-file.md) has the rules of the format,\nand the old spellings that still load. `reprise schema dag` prints the full schema.',
    '## At the top of a workflow',
    keysTable(schema),
    '## In a step',
    keysTable(schema.definitions?.step),
  );
}
