import { BUILT_IN_WORKFLOW, type DoOptions, withOptions } from './do-workflow.ts';
import { editYaml, setValue } from './yaml-tree.ts';

// The files that `reprise init` writes. They are shared through the repository, so they say nothing of this machine.

/** It holds whichever agents, checks and landing were chosen, since a mock stands in for all of them. */
export const STARTER_TEST = `# \`reprise test\` runs this with mocks: no agent is paid, no check runs and nothing lands.
params: { task: Say hello }
default_mock: {}
cases:
  - name: a push-back reaches the agent
    mocks:
      write: { results: [{ files: { hello.txt: helo } }, { files: { hello.txt: hello } }] }
      review: { reviews: [{ decision: push_back, values: { feedback: Mind the spelling } }, { decision: approve }] }
    expect:
      status: succeeded
      steps:
        write: { attempts: 2, prompt: { contains: Mind the spelling } }
`;

/** `chosen` is what was worked out from `given`. */
export function starterWorkflow(chosen: DoOptions, given: DoOptions): string {
  const text = withOptions(BUILT_IN_WORKFLOW, chosen);
  // One user's base config must not turn the sandbox off for everybody.
  const shared =
    chosen.sandbox === given.sandbox ? text : editYaml(text, (root) => setValue(root, 'sandbox', undefined));
  return `# What \`reprise do "a task"\` runs in this repository.\n${shared}`;
}
