import { isObject } from '../../values/json.ts';
import type { ActionLoadContext } from '../../workflow/action-spec.ts';
import type { Action } from '../action.ts';
import { defineAction } from '../define-action.ts';
import {
  choice,
  flag,
  type Inputs,
  integer,
  literalFlag,
  nonEmpty,
  required,
  text,
  textList,
  withDefault,
} from '../inputs.ts';

const add = {
  branch: nonEmpty('The branch to check out. By default one is made for this run and step.'),
  create_branch: literalFlag('Create the branch if it does not exist.'),
  base: nonEmpty('Where a new branch starts. The default is HEAD.'),
  path: nonEmpty('Relative to the repository root. The default is <root>.worktrees/<branch>.'),
};

const remove = {
  branch: nonEmpty("The worktree's branch."),
  path: nonEmpty("The worktree's path, relative to the repository root."),
  force: literalFlag('Discard uncommitted changes.'),
  delete_branch: literalFlag('Delete the branch too, if it is merged.'),
  force_delete_branch: literalFlag('Delete the branch even if it is not merged.'),
};

const checkout = {
  repository: required(nonEmpty('A URL or a local path.')),
  path: required(nonEmpty('Where the checkout goes.')),
  ref: text("A branch, tag or commit hash. The default is the remote's default branch."),
  depth: integer('How many commits of history to fetch. 0 is all.'),
  force: flag('Discard local modifications.'),
  token: text('An HTTP access token.'),
  username: text('The HTTP or SSH user.'),
  password: text('The HTTP password.'),
  ssh_key_path: text('The path of a private key.'),
  ssh_passphrase: text("The private key's passphrase."),
};

export type AddInputs = Inputs<typeof add>;
export type RemoveInputs = Inputs<typeof remove>;
export type CheckoutInputs = Inputs<typeof checkout>;

export const gitActions: readonly Action[] = [
  defineAction({
    name: 'git.land',
    description: "Lands the workspace's change, exactly as it was approved, as one commit.",
    inputs: {
      via: withDefault(
        choice('`merge` moves the local base branch, `push` the remote one, and `pull_request` proposes the change.', [
          'merge',
          'push',
          'pull_request',
        ]),
        'merge',
      ),
      message: nonEmpty("The commit message. The default is the first line of the agent's task."),
      wait: flag('Wait until the pull request is merged or closed, and take its feedback to the agent.', true),
      bots: textList('Accounts whose comments on the pull request are feedback, though they have no write access.'),
      closes: integer(
        'The number of the issue that the pull request closes. The default is the issue that the run is for.',
      ),
    },
    unresolved: 'fail',
    replayable: true,
    outputNames: () => ['commit', 'url'],
    run: async (inputs, attempt) => ({ outputs: await attempt.land(inputs) }),
  }),
  defineAction({
    name: 'git.worktree.add',
    description: "Creates or reuses a worktree of the repository that holds the step's directory.",
    inputs: add,
    unresolved: 'fail',
    outputNames: () => ['path', 'branch', 'commit', 'worktree_created', 'branch_created'],
    check({ base, branch, create_branch }, place): void {
      checkFixedOutputs(place);
      if (base && branch && create_branch !== true)
        place.location.at('base').error('base requires create_branch: true');
    },
    run: async (inputs, attempt) => (await import('./worktree-add.ts')).addWorktree(inputs, attempt),
  }),
  defineAction({
    name: 'git.worktree.remove',
    description: 'Removes a worktree, and on request its branch.',
    inputs: remove,
    unresolved: 'fail',
    outputNames: () => ['path', 'branch', 'worktree_removed', 'branch_deleted'],
    check({ branch, path, delete_branch, force_delete_branch }, place): void {
      const { location } = place;
      checkFixedOutputs(place);
      if (branch == null && path == null) location.error('branch or path is required');
      if (delete_branch === true && branch == null) location.at('delete_branch').error('delete_branch requires branch');
      if (force_delete_branch === true && delete_branch !== true) {
        location.at('force_delete_branch').error('force_delete_branch requires delete_branch');
      }
    },
    run: async (inputs, attempt) => (await import('./worktree-remove.ts')).removeWorktree(inputs, attempt),
  }),
  defineAction({
    name: 'git.checkout',
    description: 'Clones or fetches a repository, and checks out a commit.',
    operation: 'checkout',
    inputs: checkout,
    unresolved: 'fail',
    check({ token, username, password, ssh_key_path }, { location }): void {
      if (ssh_key_path && (token || password)) location.error('ssh_key_path cannot be combined with token or password');
      if (token && (username || password)) location.error('token cannot be combined with username/password');
    },
    run: async (inputs, attempt) => (await import('./checkout.ts')).checkOut(inputs, attempt),
  }),
];

function checkFixedOutputs({ step, location }: ActionLoadContext): void {
  if ('output' in step || 'outputs' in step || (isObject(step.stdout) && 'outputs' in step.stdout)) {
    location.error('git worktree actions have fixed outputs; remove output, outputs and stdout.outputs from the step');
  }
}
