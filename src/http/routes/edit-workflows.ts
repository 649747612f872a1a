import * as z from 'zod';
import { CHECK_ANY_TEXT } from '../../engine/access/needs.ts';
import { LoadFailure } from '../../engine/definition/definition.ts';
import { findWorkflow } from '../../engine/workflows/directory.ts';
import { createWorkflow, deleteWorkflow, placeOf, renameWorkflow, saveWorkflow } from '../../engine/workflows/edit.ts';
import { inspectText } from '../../engine/workflows/entry.ts';
import { Refusal } from '../../values/failure.ts';
import { formatProblem } from '../../workflow/problem.ts';
import { READ, route, WRITE } from '../route.ts';
import { dagSpec, saveRequest, saveResult, validation } from '../schemas/workflows.ts';
import { findingsView, problemViews } from '../views/workflow.ts';

export const editRoutes = [
  route(
    { method: 'get', path: '/dags/{fileName}/spec', summary: "Read a workflow's text", needs: READ, response: dagSpec },
    async ({ engine: { host }, param }) => {
      const { path, text, version, errors } = findWorkflow(host, param('fileName'));
      // An editor that opened on no text would save that over the file.
      if (text === undefined) throw new Refusal('conflict', errors.join('\n'));
      return { spec: text, version, ...findingsView(path, inspectText(path, text, host)) };
    },
  ),

  route(
    {
      method: 'put',
      path: '/dags/{fileName}/spec',
      summary: "Save a workflow's text",
      needs: WRITE,
      body: saveRequest,
      response: saveResult,
    },
    async ({ engine: { host }, param, body }) => {
      const { path, version } = findWorkflow(host, param('fileName'));
      try {
        const saved = saveWorkflow(host, param('fileName'), body.spec, body.version);
        return { saved: true, version: saved, errors: [], problems: [] };
      } catch (error) {
        if (!(error instanceof LoadFailure)) throw error;
        const errors = error.problems.map(formatProblem);
        return { saved: false, version: body.version ?? version, errors, problems: problemViews(path, error.problems) };
      }
    },
  ),

  route(
    {
      method: 'post',
      path: '/dags/validate',
      summary: 'Check a text without saving it',
      needs: CHECK_ANY_TEXT,
      body: z.object({ spec: z.string(), name: z.string().optional() }),
      response: validation,
    },
    async ({ engine: { host }, body }) => {
      const name = body.name || 'workflow';
      const path = placeOf(host, name);
      const inspection = inspectText(path, body.spec, host);
      return { valid: inspection.problems.length === 0, ...findingsView(path, inspection) };
    },
  ),

  route(
    {
      method: 'post',
      path: '/dags',
      summary: 'Create a workflow',
      needs: WRITE,
      body: z.object({ name: z.string(), spec: z.string().optional() }),
      response: z.object({ name: z.string() }),
      status: 201,
    },
    async ({ engine, body: { name, spec } }) => {
      await createWorkflow(engine.host, name, spec || undefined);
      return { name };
    },
  ),

  route(
    {
      method: 'post',
      path: '/dags/{fileName}/rename',
      summary: "Rename a workflow's file",
      needs: WRITE,
      body: z.object({ newFileName: z.string() }),
    },
    ({ engine, param, body }) => renameWorkflow(engine, param('fileName'), body.newFileName),
  ),

  route(
    { method: 'delete', path: '/dags/{fileName}', summary: 'Delete a workflow', needs: WRITE, status: 204 },
    async ({ engine, param }) => deleteWorkflow(engine, param('fileName')),
  ),
];
