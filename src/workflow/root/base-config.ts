import { isObject } from '../../values/json.ts';
import { fittingKeys, isEmpty, warnOfOldKeys } from '../shapes/check-shape.ts';
import type { Keys } from '../shapes/shape.ts';
import type { Field } from '../source/field.ts';
import { readDocuments } from '../source/read-documents.ts';
import type { WorkflowSource } from '../source/workflow-source.ts';
import { checkConsts } from './consts.ts';
import { loadLabels } from './labels.ts';
import { withoutRivals } from './over-base.ts';

/** A document's root, or a base config, with only the keys that have the right shape. */
export function checkRoot(document: Field, keys: Keys): Field {
  warnOfOldKeys(document, keys);
  const isBuild = document.string('type') === 'build';
  if (isBuild) document.at('type').unsupported('type: build');
  const root = fittingKeys(isBuild ? document.without('type') : document, keys);
  if (root.get('labels') && root.get('tags')) root.at('tags').error('labels and deprecated tags cannot both be set');
  if (root.get('hist_retention_days') && root.get('hist_retention_runs')) {
    root.at('hist_retention_runs').error('hist_retention_days and hist_retention_runs cannot both be specified');
  }
  checkConsts(root);
  return root;
}

/** Gives the base config that lies under a document. Each file is read once, however many documents there are. */
export function baseConfigs(source: WorkflowSource, keys: Keys, user: Field): (root: Field) => Field | undefined {
  const byWorkspace = new Map<string | undefined, Field | undefined>();
  const base = readBase(source.baseConfigPath, source, user);

  return (root) => {
    const workspace = workspaceOf(root.get('labels') || root.get('tags') || !base ? root : base);
    if (!byWorkspace.has(workspace)) {
      const path = workspace && source.workflowsDir && `${source.workflowsDir}/workspaces/${workspace}/base.yaml`;
      const upper = readBase(path || undefined, source, root);
      // They are checked together, because a workspace may give only part of a map.
      const merged = base && upper ? workspaceOver(base, upper) : (upper ?? base);
      byWorkspace.set(workspace, merged && checkRoot(merged, keys).without('name', 'steps'));
    }
    return byWorkspace.get(workspace);
  };
}

/** `user` is blamed for a file that cannot be read. */
function readBase(path: string | undefined, source: WorkflowSource, user: Field): Field | undefined {
  if (path === undefined || path === source.path) return undefined;
  const text = user.attempt(() => source.readFile(path));
  const document = text === undefined ? undefined : readDocuments(path, text, user.report).find(isWritten);
  if (document && !isObject(document.value)) document.error('the base config must be a mapping');
  return document;
}

function isWritten({ value = null }: Field): boolean {
  return !isEmpty(value);
}

function workspaceOf(root: Field): string | undefined {
  return loadLabels(root)
    .map((label) => /^workspace=([\w-]+)$/.exec(label)?.[1])
    .find((name) => name !== undefined);
}

/** Maps merge deeply, `env` appends, and anything else is the workspace's. */
function workspaceOver(base: Field, workspace: Field): Field {
  const merged = mergeDeeply(withoutRivals(base, workspace), workspace);
  const env = [base, workspace].flatMap((root) => root.at('env').items());
  return merged.mapOf([...merged.entries(), ['env', merged.at('env').listOf(env)]]);
}

function mergeDeeply(lower: Field, upper: Field): Field {
  if (!isObject(lower.value) || !isObject(upper.value)) return upper;
  const own = upper.entries().map(([key, part]): [string, Field] => [key, mergeDeeply(lower.at(key), part)]);
  return upper.mapOf([...lower.entries(), ...own]);
}
