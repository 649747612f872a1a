import { basename } from 'node:path';
import type { Command } from '../../process/launch.ts';
import { Failure } from '../../values/failure.ts';
import { splitWords } from '../../values/words.ts';
import type { ShellChoice } from '../../workflow/step.ts';
import { resolveArguments } from './arguments.ts';
import type { CommandContext } from './context.ts';

const SH_FAMILY = ['sh', 'bash', 'zsh', 'ksh', 'ash', 'dash'];

export interface Shell extends Command {
  readonly family: 'sh' | 'nix' | 'other';
  /** Whether the step names the shell itself. If so it gets no `-e`, and a shebang is ignored. */
  readonly isStepsOwn: boolean;
  readonly packages: readonly string[];
}

/** How values reach a script: as variables (`sh`), from a sourced file (`isolated-sh`), or pasted (`foreign`). */
export type Language = 'sh' | 'isolated-sh' | 'foreign';

/** The step's shell, else the workflow's, else the default. */
export async function chooseShell(own: ShellChoice | undefined, context: CommandContext): Promise<Shell> {
  const root = context.workflow.shell;
  const isStepsOwn = own !== undefined && own.words.length > 0;
  const written = isStepsOwn ? own.words : root.words;
  const [program, ...args] =
    written.length > 0
      ? await resolveArguments(written, 'shell', context)
      : [
          ...defaultShellWords(context),
          ...(await resolveArguments(root.defaultShellArgs ?? [], 'shell_args', context)),
        ];
  if (!program?.trim()) throw new Failure(`shell "${written[0] ?? ''}" resolved to nothing; name a program`);
  const packages = own && (isStepsOwn || own.packages.length > 0) ? own.packages : root.packages;
  return {
    program,
    args,
    family: familyOf(program),
    isStepsOwn,
    packages: await resolveArguments(packages, 'shell_packages', context),
  };
}

/** Sees through `env` and `busybox`, as in `#!/usr/bin/env -S bash -eu`. */
export function languageOf({ program, args }: Command): Language {
  const family = familyOf(program);
  if (family !== 'other') return family === 'nix' ? 'isolated-sh' : 'sh';
  if (!['env', 'busybox'].includes(basename(program))) return 'foreign';
  const words = args.flatMap((arg) => arg.replace(/^-S/, '').split(/\s+/)).filter(Boolean);
  const inner = words.findIndex((word) => !word.startsWith('-') && !word.includes('='));
  if (familyOf(words[inner] ?? '') !== 'sh') return 'foreign';
  // An option of `env`, such as `-i`, may clear the environment.
  return words.slice(0, inner).some((word) => word.startsWith('-')) ? 'isolated-sh' : 'sh';
}

function familyOf(program: string): Shell['family'] {
  const name = basename(program).toLowerCase();
  if (SH_FAMILY.includes(name)) return 'sh';
  return name === 'nix-shell' ? 'nix' : 'other';
}

function defaultShellWords({ defaultShell }: CommandContext): string[] {
  return /\s/.test(defaultShell) ? splitWords(defaultShell) : [defaultShell];
}
