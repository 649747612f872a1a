import type { ResourceLink } from '@modelcontextprotocol/server';
import { ToolError } from './errors.ts';

/** Identifies what to read, whether it was given as tool fields or as a URI. */
export interface ResourceAddress {
  readonly target: string;
  readonly name?: string;
  readonly dagRunId?: string;
  readonly subRunId?: string;
  readonly stepName?: string;
  readonly query?: string;
}

export interface Resource {
  readonly path: string;
  readonly target: string;
  readonly name: string;
  readonly mimeType: string;
}

export const SCHEME = 'dagu://';
const RUN = 'runs/{name}/{dagRunId}';
const CHILD = `${RUN}/sub/{subRunId}`;

function resource(path: string, target: string, name: string, mimeType = 'application/json'): Resource {
  return { path, target, name, mimeType };
}

function ofStep(part: string, target: string, name: string): Resource[] {
  return [
    resource(`${RUN}/steps/{stepName}/${part}`, target, name),
    resource(`${CHILD}/steps/{stepName}/${part}`, target, `sub_${name}`),
  ];
}

export const resources: readonly Resource[] = [
  resource('reference', 'references', 'dagu_references'),
  resource('reference/{name}', 'reference', 'dagu_reference', 'text/markdown'),
  resource('dags', 'dags', 'dags'),
  resource('dags/{name}/spec', 'dag_spec', 'dag_spec', 'application/yaml'),
  resource('runs', 'runs', 'dag_runs'),
  resource(RUN, 'run', 'dag_run'),
  resource(CHILD, 'run', 'sub_dag_run'),
  resource(`${RUN}/logs`, 'run_logs', 'dag_run_logs'),
  ...ofStep('logs', 'step_log', 'dag_run_step_log'),
  ...ofStep('review', 'review', 'dag_run_review'),
  ...ofStep('diff', 'diff', 'dag_run_diff'),
  ...ofStep('evidence', 'evidence', 'dag_run_evidence'),
];

export function resourceOf({ target, subRunId }: ResourceAddress): Resource {
  const found = resources.find((each) => each.target === target && each.path.startsWith(CHILD) === Boolean(subRunId));
  if (!found) throw new Error(`target ${target} has no resource`);
  return found;
}

export function uriOf(address: ResourceAddress): string {
  const fill = (_: string, name: keyof ResourceAddress): string => encodeURIComponent(address[name] ?? '');
  return SCHEME + resourceOf(address).path.replace(/\{(\w+)\}/g, fill) + (address.query ? `?${address.query}` : '');
}

export function linkTo(address: ResourceAddress): ResourceLink {
  const { name, mimeType } = resourceOf(address);
  return { type: 'resource_link', uri: uriOf(address), name, mimeType };
}

export function badUri(message: string): ToolError {
  return new ToolError('invalid_resource_uri', message, 'uri');
}

/** Does not use `URL`, which would normalise away a step named `..`. */
export function parseUri(uri: string): ResourceAddress {
  const [, path, query] = /^dagu:\/\/([^/?#][^?#]*)(?:\?([^#]*))?$/.exec(uri) ?? [];
  if (!path) throw badUri(`A resource URI begins with ${SCHEME} and has no fragment.`);
  const segments = path.split('/');
  const family = resources.filter((each) => each.path.split('/')[0] === segments[0]);
  if (family.length === 0) {
    throw new ToolError(
      'unsupported_resource',
      `Unknown resource "${segments[0]}"; use reference, dags or runs.`,
      'uri',
    );
  }
  for (const { path: pattern, target } of family) {
    const parts = pattern.split('/');
    const fits = (part: string, at: number): boolean => (part[0] === '{' ? segments[at] !== '' : part === segments[at]);
    if (parts.length !== segments.length || !parts.every(fits)) continue;
    const named = parts.flatMap((part, at) => (part[0] === '{' ? [[part.slice(1, -1), decoded(segments[at])]] : []));
    return { target, ...Object.fromEntries(named), query: query || undefined };
  }
  throw badUri(`This URI has none of these forms: ${family.map((each) => SCHEME + each.path).join(', ')}.`);
}

function decoded(segment = ''): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    throw badUri(`"${segment}" is not percent-encoded UTF-8.`);
  }
}
