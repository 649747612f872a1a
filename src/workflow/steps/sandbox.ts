import { type HostPattern, isLoopback, parseHost } from '../../values/hosts.ts';
import type { Field } from '../source/field.ts';
import { isCodingAgent, type SandboxSetting, type StepBody } from '../step.ts';

export function loadSandbox(field: Field | undefined): SandboxSetting | undefined {
  if (!field) return undefined;
  if (typeof field.value === 'boolean') return field.value;
  return {
    write: loadPaths(field.at('write')),
    read: loadPaths(field.at('read')),
    network: field.get('network')?.items().flatMap(loadHost),
  };
}

/** An action that the engine performs itself would otherwise look contained, and not be. */
export function loadStepSandbox(field: Field | undefined, body: StepBody): SandboxSetting | undefined {
  const setting = loadSandbox(field);
  if (setting && body.kind !== 'run' && body.kind !== 'exec' && !isCodingAgent({ body })) {
    field?.error('sandbox is not supported here: it holds run, exec and harness.run steps');
  }
  return setting;
}

function loadPaths(list: Field): string[] {
  for (const entry of list.items()) {
    if (entry.text.trim() === '' || entry.text.includes('*'))
      entry.error('name a file or a directory, with no wildcard');
  }
  return list.texts().map((path) => path.trim());
}

function loadHost(entry: Field): HostPattern[] {
  const pattern = parseHost(entry.text);
  if (!pattern) {
    entry.error(`"${entry.text}" is not a host; write it as example.com, "*.example.com" or localhost:5432`);
  } else if (isLoopback(pattern.host) && (pattern.port ?? 0) < 1024) {
    entry.error(`"${entry.text}" is this machine, so it needs a port from 1024 up, as in localhost:5432`);
  }
  return pattern ? [pattern] : [];
}
