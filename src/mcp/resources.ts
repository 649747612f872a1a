import {
  type ListResourcesResult,
  type ListResourceTemplatesResult,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
} from '@modelcontextprotocol/server';
import type { Engine } from '../runtime/context/engine.ts';
import { asToolError } from './errors.ts';
import { read } from './read/tool.ts';
import { topicItems } from './read/topics.ts';
import { parseUri, resourceOf, resources, SCHEME } from './uris.ts';

export function listResources(): ListResourcesResult {
  const fixed = resources.filter(({ path }) => !path.includes('{'));
  return {
    resources: [...fixed.map(({ path, name, mimeType }) => ({ uri: SCHEME + path, name, mimeType })), ...topicItems()],
  };
}

export function listTemplates(): ListResourceTemplatesResult {
  const open = resources.filter(({ path }) => path.includes('{'));
  return {
    resourceTemplates: open.map(({ path, name, mimeType }) => ({ uriTemplate: SCHEME + path, name, mimeType })),
  };
}

export async function readResource(engine: Engine, uri: string): Promise<ReadResourceResult> {
  try {
    const address = parseUri(uri);
    const { data, text = JSON.stringify(data, undefined, 2), image } = await read(engine, address, true);
    if (image) return { contents: [{ uri, mimeType: image.mimeType, blob: image.data }] };
    return { contents: [{ uri, mimeType: resourceOf(address).mimeType, text }] };
  } catch (error) {
    throw resourceError(engine, uri, 'read', error);
  }
}

export function resourceError(engine: Engine, resourceUri: string, operation: string, error: unknown): ProtocolError {
  const { code, message, details = {} } = asToolError(engine, 'read', error);
  const isOurs = code === 'internal_error' || code === 'resource_unavailable';
  const number = isOurs ? ProtocolErrorCode.InternalError : ProtocolErrorCode.InvalidParams;
  return new ProtocolError(number, message, { code, message, resourceUri, operation, details });
}
