import * as z from 'zod';
import { count } from './common.ts';

const artifactItem = z
  .object({
    name: z.string(),
    path: z.string(),
    type: z.enum(['file', 'directory']),
    size: count.optional(),
    get children(): z.ZodOptional<z.ZodArray<typeof artifactItem>> {
      return z.array(artifactItem).optional();
    },
  })
  .meta({ id: 'ArtifactItem' });
export type ArtifactItem = z.infer<typeof artifactItem>;

export const artifactList = z.object({
  items: z.array(artifactItem),
  truncated: z.boolean().describe('There are more than 10,000 entries. List a directory by its `path`.'),
});
export type ArtifactList = z.infer<typeof artifactList>;

export const artifactPreview = z.object({
  name: z.string(),
  path: z.string(),
  kind: z.enum(['markdown', 'html', 'text', 'image', 'binary']),
  mimeType: z.string(),
  size: count,
  tooLarge: z.boolean(),
  truncated: z.boolean(),
  content: z.string().optional().describe('Text only. The download route serves an image to an `<img>`.'),
});
export type ArtifactPreview = z.infer<typeof artifactPreview>;
