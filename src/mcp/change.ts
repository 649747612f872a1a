import * as z from 'zod';
import { dagDetailsView } from '../api/views/workflow.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { filesNamed } from '../runtime/definition/directory.ts';
import { warningsOf } from '../runtime/definition/entry.ts';
import { CHECK_ANY_TEXT, WRITE } from '../services/access/roles.ts';
import {
  createWorkflow,
  deleteWorkflow,
  renamedPath,
  renameWorkflow,
  savePathOf,
  saveWorkflow,
} from '../services/workflows/edit.ts';
import { inspectInDirectory } from '../services/workflows/name-clash.ts';
import { messageOf, Refusal } from '../values/failure.ts';
import { formatProblem } from '../workflow/problem.ts';
import { badInput, blameField, ToolError } from './errors.ts';
import { workflowNamed } from './find.ts';
import { choice, isOneOf, parseInput, required, takesOnly, text } from './input.ts';
import { specUri } from './read/workflows.ts';
import { type Answer, type Fields, requireAccess, type Tool } from './tool.ts';
import { linkTo } from './uris.ts';

const MODES = ['preview', 'apply'] as const;
const TYPES = ['upsert_dag', 'rename_dag', 'delete_dag'] as const;

const schema = z.strictObject({
  mode: choice(MODES, 'preview, the default, writes nothing.'),
  type: choice(TYPES, 'upsert_dag by default.'),
  name: text("The workflow's file name, without its extension."),
  spec: text('For upsert_dag: the whole YAML document.'),
  newName: text('For rename_dag.'),
});

interface Change {
  readonly name: string;
  readonly isApplied: boolean;
}

export const changeTool: Tool = {
  operation: 'change',
  description:
    'Validate, write, rename or delete a workflow. It never touches runs. Read dagu://reference/authoring first.',
  annotations: { destructiveHint: true, openWorldHint: false },
  input: schema,
  required: ['name'],
  async run(call, given, echo): Promise<Answer> {
    const input = parseInput(schema, given);
    const { mode = 'preview', type = 'upsert_dag' } = input;
    Object.assign(echo, { mode, type, dagName: input.name, dagUri: input.name && specUri(input.name) });
    if (!isOneOf(MODES, mode))
      throw new ToolError('unsupported_change_mode', `Use mode ${MODES.join(' or ')}.`, 'mode');
    if (!isOneOf(TYPES, type)) throw new ToolError('unsupported_change_type', `Use type ${TYPES.join(', ')}.`, 'type');
    const change = { name: required(input, 'name'), isApplied: mode === 'apply' };
    const own = ({ upsert_dag: 'spec', rename_dag: 'newName', delete_dag: 'name' } as const)[type];
    takesOnly(input, ['mode', 'type', 'name', own], `type ${type}`);
    const value = required(input, own);

    requireAccess(call, change.isApplied ? WRITE : CHECK_ANY_TEXT);
    if (type === 'upsert_dag') return upsert(call.engine, change, value);
    return type === 'rename_dag' ? rename(call.engine, change, value) : remove(call.engine, change);
  },
};

async function upsert({ host }: Engine, { name, isApplied }: Change, spec: string): Promise<Answer> {
  const path = await blameField('name', ['invalid'], () => savePathOf(host, name));
  const inspection = inspectInDirectory(path, spec, host);
  const { file, problems } = inspection;
  const findings = { errors: problems.map(formatProblem), warnings: warningsOf(inspection).map(formatProblem) };
  if (!file || problems.length > 0) {
    return answer('DAG spec is not valid; no changes were applied.', name, { ...findings, valid: false });
  }
  const fields = { ...findings, dag: dagDetailsView(file.entry) };
  if (!isApplied) return answer('DAG spec is valid. Re-run with mode=apply to write it.', name, fields);
  const updated = filesNamed(host, name).length > 0;
  if (updated) await saveWorkflow(host, name, spec);
  else await createWorkflow(host, name, spec);
  return answer('DAG change applied.', name, { ...fields, applied: true, created: !updated, updated });
}

async function rename(engine: Engine, { name, isApplied }: Change, newName: string): Promise<Answer> {
  if (newName === name) throw badInput('newName', 'The newName field must differ from name.');
  const entry = workflowNamed(engine.host, name);
  try {
    renamedPath(engine.host, entry, newName);
  } catch (error) {
    throw error instanceof Refusal ? badInput('newName', messageOf(error)) : error;
  }
  const fields = { newDagName: newName, newDagUri: specUri(newName) };
  if (!isApplied) return answer('DAG rename is valid. Re-run with mode=apply to rename it.', name, fields);
  await renameWorkflow(engine, name, newName);
  return answer('DAG rename applied.', newName, { ...fields, applied: true, dagUri: undefined });
}

async function remove(engine: Engine, { name, isApplied }: Change): Promise<Answer> {
  workflowNamed(engine.host, name);
  if (!isApplied) return answer('DAG deletion is valid. Re-run with mode=apply to delete it.', name, {});
  await deleteWorkflow(engine, name);
  return answer('DAG deletion applied.', undefined, { applied: true, dagUri: undefined });
}

function answer(text: string, linked: string | undefined, fields: Fields): Answer {
  const attached = linked ? [linkTo({ target: 'dag_spec', name: linked })] : [];
  return { text, attached, fields: { valid: true, applied: false, ...fields } };
}
