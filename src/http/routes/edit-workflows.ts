import * as z from 'zod';
import { belongings, dagSpec, saveRequest, saveResult, validation } from '../../api/schemas/workflows.ts';
import { findingsView, problemViews } from '../../api/views/workflow.ts';
import { LoadFailure } from '../../runtime/definition/definition.ts';
import { findWorkflow, withoutExtension } from '../../runtime/definition/directory.ts';
import { inspectText } from '../../runtime/definition/entry.ts';
import { CHECK_ANY_TEXT } from '../../services/access/roles.ts';
import { readBelongings } from '../../services/workflows/belongings.ts';
import {
  createWorkflow,
  deleteWorkflow,
  renameWorkflow,
  savePathOf,
  saveWorkflow,
  setsOwnName,
} from '../../services/workflows/edit.ts';
import { inspectInDirectory } from '../../services/workflows/name-clash.ts';
import { Refusal } from '../../values/failure.ts';
import { formatProblem } from '../../workflow/problem.ts';
import { repeatableId } from '../idempotency.ts';
import { READ, route, WRITE } from '../route.ts';

export const editRoutes = [
  route(
    'GET /dags/{fileName}/spec',
    { summary: "Read a workflow's text", needs: READ, response: dagSpec },
    async ({ engine: { host }, param }) => {
      const { path, text, version, errors } = findWorkflow(host, param('fileName'));
      // An editor that was given empty text would save it over the unreadable file.
      if (text === undefined) throw new Refusal('conflict', errors.join('\n'));
      return { spec: text, version, ...findingsView(path, inspectInDirectory(path, text, host)) };
    },
  ),

  route(
    'PUT /dags/{fileName}/spec',
    { summary: "Save a workflow's text", needs: WRITE, body: saveRequest, response: saveResult },
    async ({ engine: { host }, param, body }) => {
      const { path, version } = findWorkflow(host, param('fileName'));
      try {
        const saved = await saveWorkflow(host, param('fileName'), body.spec, body.version);
        return { saved: true, version: saved, errors: [], problems: [] };
      } catch (error) {
        if (!(error instanceof LoadFailure)) throw error;
        const errors = error.problems.map(formatProblem);
        return { saved: false, version: body.version ?? version, errors, problems: problemViews(path, error.problems) };
      }
    },
  ),

  route(
    'POST /dags/validate',
    {
      summary: 'Check a text without saving it',
      needs: CHECK_ANY_TEXT,
      body: z.object({ spec: z.string(), name: z.string().optional() }),
      response: validation,
    },
    async ({ engine: { host }, body }) => {
      const path = savePathOf(host, body.name || 'workflow');
      // Without a file name, the text may be an edit of the file that has its name, so a name clash is not checked.
      const inspection = (body.name ? inspectInDirectory : inspectText)(path, body.spec, host);
      return { valid: inspection.problems.length === 0, ...findingsView(path, inspection) };
    },
  ),

  route(
    'POST /dags',
    {
      summary: 'Create a workflow',
      needs: WRITE,
      body: z.object({ name: z.string(), spec: z.string().optional() }),
      response: z.object({ name: z.string() }),
      status: 201,
      isRepeatable: true,
    },
    async (call) => {
      const { name, spec } = call.body;
      await createWorkflow(call.engine.host, name, spec || undefined, repeatableId(call) !== undefined);
      return { name: withoutExtension(name) };
    },
  ),

  route(
    'GET /dags/{fileName}/belongings',
    { summary: 'What renaming or deleting a workflow would touch', needs: WRITE, response: belongings },
    async ({ engine, param }) => {
      const entry = findWorkflow(engine.host, param('fileName'));
      return {
        name: entry.name,
        setsOwnName: setsOwnName(engine.host, entry),
        ...(await readBelongings(engine, entry)),
      };
    },
  ),

  route(
    'POST /dags/{fileName}/rename',
    { summary: "Rename a workflow's file", needs: WRITE, body: z.object({ newFileName: z.string() }) },
    ({ engine, param, body }) => renameWorkflow(engine, param('fileName'), body.newFileName),
  ),

  route(
    'DELETE /dags/{fileName}',
    { summary: 'Delete a workflow', needs: WRITE, status: 204 },
    async ({ engine, param }) => deleteWorkflow(engine, param('fileName')),
  ),
];
