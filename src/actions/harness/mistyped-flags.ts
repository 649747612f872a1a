import { nearestName } from '../../workflow/source/suggest.ts';
import { hyphenated, RESERVED_KEYS } from './flags.ts';
import type { Candidate } from './invocation.ts';
import { KNOWN_FLAGS } from './known-flags.ts';

/** Flags that differ by more are often both real, and may be opposites, as `allowed-tools` and `disallowed-tools` are. */
const MOST_EDITS = 2;
/** These parse their flags with yargs, which also takes them in camel case. */
const TAKES_CAMEL_CASE = ['gemini', 'opencode', 'qwen'];

export interface UnknownFlag {
  readonly key: string;
  readonly message: string;
  /** It is nearly a known flag. Any other may belong to a later version of the CLI. */
  readonly isMistyped: boolean;
}

/** The keys of a step that are no flag of its CLI. A wrapper may have flags of its own, so none of its is mistyped. */
export function unknownFlags({ name, provider, config }: Candidate): UnknownFlag[] {
  const cli = provider.extends ?? name;
  const flags = provider.custom ? undefined : KNOWN_FLAGS[cli]?.trim().split(/\s+/);
  if (!flags) return [];
  const known = new Set(flags.map(withoutNo));
  const names = [...flags, ...RESERVED_KEYS].map((flag) => flag.replaceAll('-', '_'));
  return Object.keys(config).flatMap((key) => {
    const spelt = TAKES_CAMEL_CASE.includes(cli) ? key.replace(/(?<=[a-z])[A-Z]/g, (c) => `-${c.toLowerCase()}`) : key;
    if (key.length === 1 || RESERVED_KEYS.includes(key) || known.has(withoutNo(hyphenated(spelt)))) return [];
    const nearest = nearestName(key.replaceAll('-', '_'), names, MOST_EDITS);
    if (nearest) {
      const message = `${cli} has no flag "${key}" (did you mean "${nearest}"?)`;
      return [{ key, message, isMistyped: provider.extends === undefined }];
    }
    const message = `"${key}" is not a flag of ${cli} that Reprise knows; it is passed on, and the CLI may refuse it`;
    return provider.extends ? [] : [{ key, message, isMistyped: false }];
  });
}

function withoutNo(flag: string): string {
  return flag.replace(/^no-/, '');
}
