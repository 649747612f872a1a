import { isObject } from '../../values/json.ts';
import { isEmpty } from '../shapes/check-shape.ts';
import type { Field } from '../source/field.ts';
import { overlay, STACKED_KEYS } from '../steps/overlay.ts';

/** Of each pair, setting one drops the other from what is inherited. */
const RIVALS: readonly (readonly string[])[] = [
  ['hist_retention_days', 'hist_retention_runs'],
  ['labels', 'tags'],
];

export function withoutRivals(base: Field, root: Field): Field {
  const dropped = RIVALS.flatMap((pair) => (pair.some((key) => root.has(key)) ? pair : []));
  return base.without(...dropped);
}

/** A document's root over its base config. */
export function overBase(base: Field, root: Field): Field {
  const own = root.entries().map(([key, part]): [string, Field] => {
    const inherited = base.get(key);
    return [key, inherited ? merge(key, inherited, part) : part];
  });
  return root.mapOf([...withoutRivals(base, root).entries(), ...own]);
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
      // Another provider must not be sent the inherited one's key, address or flags.
      return (own.get('provider') ?? inherited.at('provider')).value === inherited.at('provider').value
        ? byKey(inherited, own)
        : own;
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

function withoutNulls(map: Field): Field {
  return map.mapOf(map.entries().filter(([, part]) => part.value !== null));
}

/** As in Dagu, `0`, `false` and `""` count as unset. */
function scalarOver(key: string, inherited: Field, own: Field): Field {
  if (own.value || !inherited.value) return own;
  own.warn(`${key}: ${JSON.stringify(own.value)} counts as unset, so the value in ${inherited.file} applies`);
  return inherited;
}
