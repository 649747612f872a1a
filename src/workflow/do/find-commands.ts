import { nodeCommands } from './node-commands.ts';
import {
  type FoundCommand,
  MAKEFILES,
  type ProjectFiles,
  type ToolchainCommands,
  type Unclear,
} from './project-files.ts';
import { pythonCommands } from './python-commands.ts';

export interface ProjectCommands {
  readonly setup: readonly FoundCommand[] | Unclear;
  readonly checks: readonly FoundCommand[] | Unclear;
}

/** How a project is set up and tested. One with several toolchains gets the commands of each. */
export function findCommands(files: ProjectFiles): ProjectCommands {
  const others = [nodeCommands(files), cargoCommands(files), goCommands(files)];
  const found = [...others, pythonCommands(files, !others.some(({ test }) => test))];
  // A Makefile is the project's own way in, and usually calls the others.
  const make = makeCommand(files);
  return {
    setup: unlessUnclear(found.flatMap(({ setup }) => setup ?? [])),
    checks: make ? [make] : unlessUnclear(found.flatMap(({ test }) => test ?? [])),
  };
}

function unlessUnclear(found: readonly (FoundCommand | Unclear)[]): FoundCommand[] | Unclear {
  return found.find((each) => 'unclear' in each) ?? found.filter((each) => 'command' in each);
}

function makeCommand({ texts }: ProjectFiles): FoundCommand | undefined {
  const source = MAKEFILES.find((name) => texts.has(name));
  if (!source) return undefined;
  // A rule's targets stand before a colon that is not part of an assignment. A line with a leading tab is a recipe.
  const rules = (texts.get(source) ?? '').matchAll(/^([^\t\r\n#:=]+):(?!:*=)/gm);
  const targets = [...rules].flatMap(([, names = '']) => names.split(' '));
  const target = ['test', 'tests', 'check'].find((name) => targets.includes(name));
  return target ? { command: `make ${target}`, source } : undefined;
}

function cargoCommands({ names }: ProjectFiles): ToolchainCommands {
  return fixedCommands(names, 'Cargo.toml', 'cargo fetch', 'cargo test');
}

function goCommands({ names }: ProjectFiles): ToolchainCommands {
  return fixedCommands(names, 'go.mod', 'go mod download', 'go test ./...');
}

function fixedCommands(names: readonly string[], source: string, setup: string, test: string): ToolchainCommands {
  return names.includes(source) ? { setup: { command: setup, source }, test: { command: test, source } } : {};
}
