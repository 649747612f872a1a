import { isObject } from '../../values/json.ts';
import { fittingKeys, isEmpty, warnOfOldKeys } from '../shapes/check-shape.ts';
import type { Keys } from '../shapes/shape.ts';
import type { Field } from '../source/field.ts';
import { readDocuments } from '../source/read-documents.ts';
import type { WorkflowSource } from '../source/workflow-source.ts';
import { overlay, STACKED_KEYS } from '../steps/overlay.ts';
import { checkConsts } from './consts.ts';
import { loadLabels } from './labels.ts';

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

/** Returns a function that finds a document's base config. Each file is read only once. */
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

/** A file that cannot be read is reported at `user`. */
function readBase(path: string | undefined, source: WorkflowSource, user: Field): Field | undefined {
  if (path === undefined || path === source.path) return undefined;
  const text = user.tryOrReport(() => source.readFile(path));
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
  const merged = mergeDeeply(withoutExcluded(base, workspace), workspace);
  const env = [base, workspace].flatMap((root) => root.at('env').items());
  return merged.mapOf([...merged.entries(), ['env', merged.at('env').listOf(env)]]);
}

function mergeDeeply(lower: Field, upper: Field): Field {
  if (!isObject(lower.value) || !isObject(upper.value)) return upper;
  const own = upper.entries().map(([key, part]): [string, Field] => [key, mergeDeeply(lower.at(key), part)]);
  return upper.mapOf([...lower.entries(), ...own]);
}

/** Setting either key of a pair stops both from being inherited. */
const EXCLUSIVE_KEYS: readonly (readonly string[])[] = [
  ['hist_retention_days', 'hist_retention_runs'],
  ['labels', 'tags'],
];

function withoutExcluded(base: Field, root: Field): Field {
  const dropped = EXCLUSIVE_KEYS.flatMap((pair) => (pair.some((key) => root.has(key)) ? pair : []));
  return base.without(...dropped);
}

/** Merges a document's root over its base config. */
export function overBase(base: Field, root: Field): Field {
  const own = root.entries().map(([key, part]): [string, Field] => {
    const inherited = base.get(key);
    return [key, inherited ? merge(key, inherited, part) : part];
  });
  return root.mapOf([...withoutExcluded(base, root).entries(), ...own]);
}

function merge(key: string, inherited: Field, own: Field): Field {
  switch (key) {
    case 'env':
    case 'shell_args':
      return own.listOf([...inherited.items(), ...own.items()]);
    case 'dotenv':
      return own.items().length === 0 ? own : own.listOf([...inherited.items(), ...own.items()]);
    case 'defaults': {
      const cleared = STACKED_KEYS.filter((stacked) => own.get(stacked) && isEmpty(own.object[stacked] ?? null));
      return overlay(inherited.without(...cleared), own);
    }
    case 'actions':
    case 'step_types':
      for (const [name, definition] of own.entries().filter(([one]) => inherited.has(one))) {
        definition.error(`duplicate custom action "${name}": it is already defined in the base config`);
      }
      return byKey(inherited, own);
    case 'harnesses':
      return isObject(own.value) ? withoutNulls(own.mapOf([...inherited.entries(), ...own.entries()])) : own;
    case 'smtp':
      return own.get('oauth') || inherited.get('oauth') ? own : byKey(inherited, own);
    case 'llm':
    case 'harness':
      return forSameService('provider', inherited, own);
    case 'otel':
      return forSameService('endpoint', inherited, own);
    case 'container':
      return containerOver(inherited, own);
    case 'resources':
      return mergeDeeply(inherited, own);
    case 'registry_auths':
    case 'handler_on':
    case 'budget':
    case 'artifacts':
    case 'error_mail':
    case 'info_mail':
    case 'wait_mail':
      return byKey(inherited, own);
    case 'catchup_window':
      return own;
    default:
      return scalarOver(key, inherited, own);
  }
}

function byKey(inherited: Field, own: Field): Field {
  return isObject(own.value) ? overlay(inherited, own, []) : own;
}

/** Another service must not be sent the inherited one's key, headers or flags. */
function forSameService(key: string, inherited: Field, own: Field): Field {
  return (own.get(key) ?? inherited.at(key)).value === inherited.at(key).value ? byKey(inherited, own) : own;
}

/** A container to enter replaces the inherited one whole, and so does one to create in place of one to enter. */
function containerOver(inherited: Field, own: Field): Field {
  const isEntered = (field: Field): boolean => !isObject(field.value) || field.get('exec') !== undefined;
  if (isEntered(own) || (isEntered(inherited) && own.get('image'))) return own;
  const lower = isObject(inherited.value) ? inherited : inherited.mapOf([['exec', inherited]]);
  return overlay(lower, own, ['env', 'volumes', 'ports']);
}

function withoutNulls(map: Field): Field {
  return map.mapOf(map.entries().filter(([, part]) => part.value !== null));
}

/** As in Dagu, `0`, `false` and `""` count as unset. */
function scalarOver(key: string, inherited: Field, own: Field): Field {
  if (own.value || !inherited.value) return own;
  own.warn(`${key}: ${JSON.stringify(own.value)} counts as unset, so the value in ${inherited.file} applies`);
  return inherited;
}
