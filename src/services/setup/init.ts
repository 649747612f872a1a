import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makeDirs } from '../../process/make-dirs.ts';
import type { Host } from '../../runtime/host/host.ts';
import { absolutePath } from '../../settings/home.ts';
import { hasCode, messageOf, Refusal } from '../../values/failure.ts';
import type { DoOptions } from '../../workflow/do/do-workflow.ts';
import { STARTER_TEST, starterWorkflow } from '../../workflow/do/starter.ts';
import { installedAgents } from '../do/choose.ts';
import { type Doubt, OWN_WORKFLOW, ownWorkflowIn, planDo, repositoryAt } from '../do/plan.ts';
import { SKILL } from './authoring-guide.ts';

export interface Initialised {
  /** The checkout's root, from which the paths count. */
  readonly repository: string;
  /** A file that was not written was there already. */
  readonly files: { readonly path: string; readonly isWritten: boolean }[];
  /** What is left for the user to do, in sentences. */
  readonly notes: string[];
}

const OWN_TEST = OWN_WORKFLOW.replace(/\.yaml$/, '.test.yaml');

const LEFT_TO_DO: Readonly<Record<Doubt['option'], string>> = {
  agent: 'The workflow names claude',
  setup: "Put the project's install command in the workflow, as workspace.setup",
  checks: "Put the project's test command in the workflow's checks",
  sandbox: 'Mend the sandbox before the first run',
};

/** Gives a repository its own `do` workflow, with a test. No file that is there is changed. */
export async function initRepository(
  host: Host,
  directory: string,
  { skill, ...given }: DoOptions & { readonly skill?: boolean },
): Promise<Initialised> {
  const { root } = await repositoryAt(absolutePath(directory, host.variables, host.cwd));
  const own = ownWorkflowIn(root);
  if (own && Object.values(given).some((value) => value !== undefined))
    throw new Refusal('conflict', `${own} is there already, and is never overwritten; edit it, or delete it first`);
  const plan = own ? undefined : await planDo(host, directory, given);
  const workflow = plan && starterWorkflow(plan.options, given);
  const files = [
    workflow ? [create(root, OWN_WORKFLOW, workflow), create(root, OWN_TEST, STARTER_TEST)] : kept(own),
    (skill ? skillFiles(host, given) : []).map((path) => create(root, path, SKILL)),
  ].flat();
  const notes = plan?.doubts.map(({ option, reason }) => `${LEFT_TO_DO[option]}: ${reason}.`) ?? [];
  return { repository: root, files, notes };
}

/** Claude Code looks for skills in a folder of its own, and other agents in one that they share. */
function skillFiles(host: Host, { agent, critic, bestOf = [] }: DoOptions): string[] {
  const agents = [...installedAgents(host).keys(), agent ?? [], critic ?? [], bestOf].flat();
  const folders = (agents.length > 0 ? agents : ['claude']).map((name) => (name === 'claude' ? '.claude' : '.agents'));
  return [...new Set(folders)].map((folder) => `${folder}/skills/reprise/SKILL.md`);
}

function kept(path: string | undefined): Initialised['files'] {
  return path ? [{ path, isWritten: false }] : [];
}

function create(root: string, path: string, text: string): Initialised['files'][number] {
  const file = join(root, path);
  try {
    makeDirs(dirname(file));
    writeFileSync(file, text, { flag: 'wx' });
    return { path, isWritten: true };
  } catch (error) {
    if (hasCode(error, 'EEXIST') && existsSync(file)) return { path, isWritten: false };
    throw new Refusal('invalid', `could not write ${file}: ${messageOf(error)}`);
  }
}
