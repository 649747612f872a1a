import { join, relative, sep } from 'node:path';
import { findOnPath } from '../../actions/command/find-program.ts';
import { findProvider, unknownProvider } from '../../actions/harness/candidates.ts';
import { builtInProviders } from '../../actions/harness/providers.ts';
import type { Host } from '../../runtime/host/host.ts';
import { Refusal } from '../../values/failure.ts';
import { shellWord } from '../../values/shell-word.ts';
import { findCommands, type ProjectCommands } from '../../workflow/do/find-commands.ts';
import { knownAgents } from '../../workflow/do/known-agents.ts';
import { isManifest } from '../../workflow/do/project-files.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import { committedFiles } from '../../workspace/git/users-checkout.ts';

/** A value that was found, with why, or else why none could be. */
export type Found<T> = { readonly value: T; readonly note?: string } | { readonly unclear: string };

/** The program of each known agent that is on PATH, in the order in which `do` prefers them. */
export function installedAgents({ variables, cwd }: Host): Map<string, string> {
  return new Map(
    [...knownAgents.keys()].flatMap((name) => {
      const program = findOnPath(builtInProviders[name]?.binary ?? name, variables.get('PATH') ?? '', cwd);
      return program ? [[name, program] as const] : [];
    }),
  );
}

export function findAgent(host: Host): Found<string> {
  const names = [...knownAgents.keys()];
  const [value, ...others] = installedAgents(host).keys();
  if (value) return { value, note: others.length > 0 ? `also installed: ${others.join(', ')}` : undefined };
  const install = builtInProviders.claude?.install;
  return { unclear: `no coding agent is on PATH (${names.join(', ')}); one can be had with \`${install}\`` };
}

/** Refuses an agent that was asked for by name, if the workflow could not start it on this machine. */
export function checkAgent(host: Host, name: string, { sections, env, containers, workerSelector }: Workflow): void {
  const provider = findProvider(name, sections.harnesses);
  if (!provider) throw new Refusal('invalid', unknownProvider(name, sections.harnesses));
  const isLookedUpHere = !containers && !workerSelector && !env.some((entry) => entry.name === 'PATH');
  if (isLookedUpHere && provider.install && !findOnPath(provider.binary, host.variables.get('PATH') ?? '', host.cwd))
    throw new Refusal('invalid', `${provider.binary} is not on PATH; install it with \`${provider.install}\``);
}

/**
 * The commands of the project at the repository's root. If that has no tests, they are those of the first directory on
 * the way down to `directory` that has. They are read from HEAD, since that is what a workspace holds.
 */
export async function findProjectCommands(
  root: string,
  directory: string,
): Promise<{ readonly setup: Found<string>; readonly checks: Found<string[]> }> {
  const parts = relative(root, directory).split(sep).filter(Boolean);
  const projects = await Promise.all(
    ['', ...parts].map(async (_, depth) => {
      const path = parts.slice(0, depth).join('/');
      return { path, ...findCommands(await committedFiles(root, path, isManifest)) };
    }),
  );
  const tested = projects.find(({ checks }) => 'unclear' in checks || checks.length > 0);
  // In a monorepo, the root installs for all of its packages.
  const installed = projects.find(({ setup }) => 'unclear' in setup || setup.length > 0);
  return {
    setup: installed
      ? foundIn(installed.path, installed.setup, (commands, cd) => cd + commands.join(' && '))
      : { value: '' },
    checks: tested
      ? foundIn(tested.path, tested.checks, (commands, cd) => commands.map((command) => cd + command))
      : { unclear: 'no test command was found in the committed files' },
  };
}

/** `combine` gets the commands, and the shell text that enters their directory. */
function foundIn<T>(
  path: string,
  found: ProjectCommands['checks'],
  combine: (commands: string[], cd: string) => T,
): Found<T> {
  if ('unclear' in found) return { unclear: path ? `in ${path}, ${found.unclear}` : found.unclear };
  const cd = path && `cd ${shellWord(path.replace(/^-/, './-'))} && `;
  const sources = found.map(({ source }) => join(path, source));
  return {
    value: combine(
      found.map(({ command }) => command),
      cd,
    ),
    note: `from ${sources.join(', ')}`,
  };
}
