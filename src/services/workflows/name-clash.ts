import { basename } from 'node:path';
import { namesakeOf } from '../../runtime/definition/directory.ts';
import { inspectText } from '../../runtime/definition/entry.ts';
import type { Host } from '../../runtime/host/host.ts';
import type { Inspection } from '../../workflow/load.ts';

/** What `validate` would say of this text at this path, and also whether another file has its workflow's name. */
export function inspectInDirectory(path: string, text: string, host: Host): Inspection {
  const inspection = inspectText(path, text, host);
  const message = inspection.file && nameClash(host, { path, name: inspection.file.entry.name });
  if (!message) return inspection;
  const line = text.split('\n').findIndex((each) => /^\uFEFF?name\s*:/.test(each)) + 1;
  return { ...inspection, problems: [{ file: path, line: line || 1, column: 1, field: 'name', message }] };
}

/** Two workflows of one name are both left out of lists, and neither's schedule runs. */
export function nameClash(host: Host, workflow: { readonly path: string; readonly name: string }): string | undefined {
  const other = namesakeOf(host, workflow);
  return other && `the workflow in ${basename(other)} is already named "${workflow.name}"`;
}
