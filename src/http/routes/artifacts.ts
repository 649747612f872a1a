import { basename } from 'node:path';
import * as z from 'zod';
import { artifactFile, listArtifacts, previewArtifact } from '../../engine/logs/artifacts.ts';
import { fetchFiles } from '../../engine/logs/fetch-files.ts';
import { imageTypeOf } from '../../engine/review/file-kinds.ts';
import { download } from '../download.ts';
import { type Call, READ } from '../route.ts';
import { rowOf, runRoutes, stateAt } from '../run-route.ts';
import { artifactList, artifactPreview } from '../schemas/artifacts.ts';
import { queryToggle } from '../schemas/common.ts';

const read = { method: 'get', needs: READ, query: z.object({ path: z.string() }) } as const;

export const artifactRoutes = [
  ...runRoutes(
    {
      ...read,
      path: '/artifacts',
      summary: "List a run's artifacts",
      query: z.object({ recursive: queryToggle.default(false), path: z.string().default('') }),
      response: artifactList,
    },
    async (call) => listArtifacts(await directoryOf(call), call.query),
  ),

  ...runRoutes(
    { ...read, path: '/artifacts/preview', summary: 'Describe an artifact, with its text', response: artifactPreview },
    async (call) => previewArtifact(await directoryOf(call), call.query.path),
  ),

  ...runRoutes(
    { ...read, path: '/artifacts/download', summary: 'Download an artifact', produces: 'application/octet-stream' },
    async (call) => {
      const { path } = call.query;
      const file = artifactFile(await directoryOf(call), path);
      // An <img> needs an image's true type, and runs no script in an SVG. Nothing else gets a type that can run.
      return download(call.c, file, basename(path), imageTypeOf(path) ?? 'application/octet-stream');
    },
  ),
];

async function directoryOf(call: Call): Promise<string | undefined> {
  const { engine } = call;
  const row = await rowOf(call);
  if (!engine.store.files) return row.artifactsDir;
  const state = await stateAt(engine, row);
  await fetchFiles(engine, state, 'artifacts');
  return state.origin.places.artifactsDir;
}
