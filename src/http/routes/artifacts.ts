import { basename } from 'node:path';
import * as z from 'zod';
import { artifactList, artifactPreview } from '../../api/schemas/artifacts.ts';
import { queryToggle } from '../../api/schemas/common.ts';
import { fetchFiles } from '../../cluster/files/fetch-files.ts';
import { artifactFile, listArtifacts, previewArtifact } from '../../services/logs/artifacts.ts';
import { imageTypeOf } from '../../values/image-type.ts';
import { download } from '../download.ts';
import { type Call, READ } from '../route.ts';
import { rowOf, runRoutes, stateAt } from '../run-route.ts';

const read = { needs: READ, query: z.object({ path: z.string() }) };

export const artifactRoutes = [
  ...runRoutes(
    'GET /artifacts',
    {
      summary: "List a run's artifacts",
      ...read,
      query: z.object({ recursive: queryToggle.default(false), path: z.string().default('') }),
      response: artifactList,
    },
    async (call) => listArtifacts(await directoryOf(call), call.query),
  ),

  ...runRoutes(
    'GET /artifacts/preview',
    { summary: 'Describe an artifact, with its text', ...read, response: artifactPreview },
    async (call) => previewArtifact(await directoryOf(call), call.query.path),
  ),

  ...runRoutes(
    'GET /artifacts/download',
    { summary: 'Download an artifact', ...read, produces: 'application/octet-stream' },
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
  if (!engine.cluster) return row.artifactsDir;
  const state = await stateAt(engine, row);
  await fetchFiles(engine, state, 'artifacts');
  return state.origin.places.artifactsDir;
}
