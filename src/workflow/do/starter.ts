import { BUILT_IN_WORKFLOW, type DoOptions, withOptions } from './do-workflow.ts';
import { editYaml, setValue } from './yaml-tree.ts';

// The files that `reprise init` writes. They are shared through the repository, so they say nothing of this machine.

/** `chosen` is what was worked out from `given`. */
export function starterWorkflow(chosen: DoOptions, given: DoOptions): string {
  const text = withOptions(BUILT_IN_WORKFLOW, chosen);
  // One user's base config must not turn the sandbox off for everybody.
  const shared =
    chosen.sandbox === given.sandbox ? text : editYaml(text, (root) => setValue(root, 'sandbox', undefined));
  return `# What \`reprise do "a task"\` runs in this repository.\n${shared}`;
}
