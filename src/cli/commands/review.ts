import { type InboxEntry, listInbox } from '../../services/runs/inbox.ts';
import { resolveRunName } from '../../services/runs/read-runs.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { decisionCommands } from '../print/next-commands.ts';
import { print, printStyled } from '../print/output.ts';
import { isInteractive } from '../review/keyboard.ts';
import { readReviewScreen } from '../review/review-screen.ts';
import { reviewTask } from '../review/review-task.ts';

/** Goes through what waits, oldest first. With no terminal it only shows each, with the commands that decide it. */
export async function review(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const name = call.target && (await resolveRunName(engine, call.target, call.flags.text('run-id')));
  const entries = (await listInbox(engine)).filter((entry) => isChosen(call, name, entry));
  if (entries.length === 0) {
    if (!call.target && !call.flags.has('run-id') && !call.flags.has('step'))
      return print('Nothing waits for a person.');
    throw new Failure('nothing that you named waits for a person; `reprise inbox` lists what does');
  }
  for (const entry of entries) {
    // The task may have been decided since the list was read.
    const found = await readReviewScreen(engine, entry);
    if (!found) continue;
    if (isInteractive()) {
      if ((await reviewTask(call, engine, found)) === 'quit') return;
    } else {
      printStyled([found.briefing, ...found.evidence].join('\n\n'));
      print(`\nTo decide:\n  ${decisionCommands(call, found.entry, found.step).join('\n  ')}\n`);
    }
  }
}

/** A run is named by its workflow, its id, or both. */
function isChosen({ target, flags }: Invocation, name: string, { root, task }: InboxEntry): boolean {
  return (
    (target === '' || target === root.id || name === root.name) &&
    (flags.text('run-id') ?? root.id) === root.id &&
    (flags.text('step') ?? task.step) === task.step
  );
}
