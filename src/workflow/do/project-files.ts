/** One directory of a project, as far as it tells how the project is built. */
export interface ProjectFiles {
  /** Its files and directories. */
  readonly names: readonly string[];
  /** The contents of those that `isManifest`. */
  readonly texts: ReadonlyMap<string, string>;
}

export interface FoundCommand {
  readonly command: string;
  /** The file that it follows from. */
  readonly source: string;
}

/** The files point to a command, but do not settle which. */
export interface Unclear {
  readonly unclear: string;
}

/** What one toolchain's files say. A part is absent when the project has no such command. */
export interface ToolchainCommands {
  readonly setup?: FoundCommand | Unclear;
  readonly test?: FoundCommand | Unclear;
}

export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
export const REQUIREMENTS = /^((dev|test)[-_])?requirements([-_.](dev|tests?))?\.txt$/;

export function isManifest(name: string): boolean {
  return ['package.json', 'pyproject.toml', 'setup.cfg', ...MAKEFILES].includes(name) || REQUIREMENTS.test(name);
}
