import { expect } from 'vitest';
import { test } from './sandbox.ts';

/** Each step's and handler's status, by name. */
export function statusesOf(view) {
  return Object.fromEntries([...view.steps, ...view.handlers].map(({ name, status }) => [name, status]));
}

/** Gives every workflow `say`, which appends its arguments as one line to the file `said`. */
export function installSay(box) {
  box.program('say', `printf '%s\\n' "$*" >> '<root>/said'`);
}

/**
 * Runs a table of workflows through the built command. A row has a title, a workflow and what to expect:
 *
 * - `said`: the lines that its steps gave to `say`, in order; `saidInAnyOrder` likewise
 * - `status` of the run (`succeeded` by default), `steps` (statuses by name), and `exit` (by default 1 only if it failed)
 * - `error`: text that the command's stderr must hold
 * - `args`, `env`, `files`: what the run starts with; `check(box, result, view)`: anything else
 */
export function scenarios(rows) {
  for (const [title, yaml, expected] of rows) {
    test(title, async ({ box }) => {
      const { status = 'succeeded', exit = status === 'failed' ? 1 : 0, args, env, files = {} } = expected;
      const placed = (text) => text.replaceAll('<root>', box.root);
      installSay(box);
      for (const [name, content] of Object.entries(files)) box.write(name, placed(content));
      const result = await box.start(yaml, args, { env });
      const view = await box.status();
      expect(view?.status, result.stderr).toBe(status);
      expect(result.code, result.stderr).toBe(exit);
      expect(result.stderr).not.toContain('unexpected error');
      if (expected.said) expect(box.lines('said'), result.stderr).toEqual(expected.said.map(placed));
      if (expected.saidInAnyOrder) expect(box.lines('said').sort()).toEqual(expected.saidInAnyOrder.toSorted());
      if (expected.steps) expect(statusesOf(view)).toMatchObject(expected.steps);
      if (expected.error) expect(result.stderr).toContain(expected.error);
      await expected.check?.(box, result, view);
    });
  }
}
