import type { RunEvent } from '../run/events.ts';
import type { StepNode } from '../run/node.ts';
import { noticesOf } from '../run/notice.ts';
import { nodeOf, type RunState } from '../run/state.ts';
import { objectIn } from '../values/json.ts';
import type { Notification } from './test-file.ts';

const KINDS = { error_mail: 'mail_on.failure', info_mail: 'mail_on.success', wait_mail: 'mail_on.wait' };

/** The workflow's own mails that these events call for. */
export function mailsOf(
  state: RunState,
  events: readonly RunEvent[],
  keyOf: (node: StepNode) => string,
): Notification[] {
  return events.flatMap((event) =>
    noticesOf(state, [event], (text) => text).flatMap(({ mail }): Notification[] => {
      if (!mail) return [];
      const to = [objectIn(state.workflow.sections[mail]).to ?? []].flat().map(String);
      if (event.type !== 'step.ended') return [{ kind: KINDS[mail], to }];
      return [{ kind: 'mail_on_error', to, step: keyOf(nodeOf(state, event.node)) }];
    }),
  );
}
