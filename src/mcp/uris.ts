import type { ResourceLink } from '@modelcontextprotocol/server';
import { Fault } from './errors.ts';

/** What a read names, whether by its fields or by a URI. */
export interface Place {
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

export function resourceOf({ target, subRunId }: Place): Resource {
  const found = resources.find((each) => each.target === target && each.path.startsWith(CHILD) === Boolean(subRunId));
  if (!found) throw new Error(`target ${target} has no resource`);
  return found;
}

export function uriOf(place: Place): string {
  const fill = (_: string, name: keyof Place): string => encodeURIComponent(place[name] ?? '');
  return SCHEME + resourceOf(place).path.replace(/\{(\w+)\}/g, fill) + (place.query ? `?${place.query}` : '');
}

export function linkTo(place: Place): ResourceLink {
  const { name, mimeType } = resourceOf(place);
  return { type: 'resource_link', uri: uriOf(place), name, mimeType };
}

export function badUri(message: string): Fault {
  return new Fault('invalid_resource_uri', message, 'uri');
}

/** Not by `URL`, which would resolve a step named `..`. */
export function parseUri(uri: string): Place {
  const [, path, query] = /^dagu:\/\/([^/?#][^?#]*)(?:\?([^#]*))?$/.exec(uri) ?? [];
  if (!path) throw badUri(`A resource URI begins with ${SCHEME} and has no fragment.`);
  const segments = path.split('/');
  const family = resources.filter((each) => each.path.split('/')[0] === segments[0]);
  if (family.length === 0) {
    throw new Fault('unsupported_resource', `Unknown resource "${segments[0]}"; use reference, dags or runs.`, 'uri');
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
