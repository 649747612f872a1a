import type { Field } from '../source/field.ts';
import { hintFor } from '../source/suggest.ts';

/** Dagu's actions, by family. One that the catalog lacks is refused as unsupported, not as unknown. */
const FAMILIES: Readonly<Record<string, string>> = {
  a2a: 'send get_task',
  agent: 'run',
  archive: 'create extract list',
  artifact: 'write read list',
  browser: 'run extract',
  chat: 'completion',
  clickhouse: 'query',
  computer: 'run extract',
  container: 'run',
  data: 'convert pick filter',
  decision: 'evaluate',
  docker: 'run',
  file: 'copy delete list mkdir move read stat write',
  git: 'checkout worktree.add worktree.remove',
  harness: 'run',
  http: 'request',
  jq: 'filter',
  js: 'run',
  k8s: 'run',
  kubernetes: 'run',
  log: 'write',
  mail: 'send search organize',
  mcp: 'call',
  outputs: 'write',
  postgres: 'query import',
  s3: 'upload download list delete',
  sftp: 'upload download',
  sqlite: 'query import',
  ssh: 'run',
  state: 'get set delete list diff',
  template: 'render',
  wait: 'duration file http until',
  xlsx: 'read write append convert extract info list_sheets sheet update_rows validate write_cells',
};

const PACKAGED = /^(source:\S+|[\w.-]+(\/[\w.-]+)?)@[\w./+-]+$/;

export function isDaguAction(name: string): boolean {
  const [, family = '', operation = ''] = /^([^.]+)\.(.+)$/.exec(name) ?? [];
  if (family === 'redis' || name === 'noop') return true;
  return Object.hasOwn(FAMILIES, family) && (FAMILIES[family] ?? '').split(' ').includes(operation);
}

/** Reports why an action that is not in the catalog cannot be loaded. */
export function refuseAction(name: string, field: Field, known: Iterable<string>): void {
  if (isDaguAction(name)) field.unsupported(name, `action "${name}" is unsupported in Reprise`);
  else if (PACKAGED.test(name)) field.unsupported(name, `packaged action "${name}" is unsupported in Reprise`);
  else if (name.includes('@') || name.startsWith('source:')) {
    field.unreadable(
      'versioned action references must use name@version, owner/repo@version or source:<target>@version',
    );
  } else field.unreadable(`unknown action "${name}"${hintFor(name, known)}`);
}
