import { ownRepository } from '../../runtime/definition/lookup.ts';
import { formsOf } from '../../services/review/forms.ts';
import type { InboxEntry } from '../../services/runs/inbox.ts';
import { absolutePath } from '../../settings/home.ts';
import { shellWord } from '../../values/shell-word.ts';
import { FEEDBACK_FORM, type Form } from '../../workflow/form.ts';
import type { Step } from '../../workflow/step.ts';
import type { Invocation } from '../invocation.ts';

/**
 * A command that can be pasted into a shell in any directory, and finds the same home as this call. `target` is a full
 * name or `name:id`, which is shortened for a workflow of the caller's own repository.
 */
export function commandToType(call: Invocation, words: readonly string[], target: string): string {
  const home = ['dagu-home', 'config'].flatMap((flag) => {
    const path = call.flags.text(flag);
    return path ? [`--${flag}`, absolutePath(path, call.host.variables)] : [];
  });
  const own = ownRepository(call.host);
  const typed = own ? target.replace(`@${own.tag}`, '') : target;
  return ['reprise', ...words, ...home, ...(typed.startsWith('-') ? ['--'] : []), typed].map(shellWord).join(' ');
}

/** The commands that decide one open task, with a blank for each field that must be filled in. */
export function decisionCommands(call: Invocation, { task, run, root }: InboxEntry, step: Step): string[] {
  const asked = formsOf(step);
  const child = run.key === root.key ? [] : ['--sub-run-id', run.id];
  // The round is pinned and not the iteration, because a new question or a retry reopens a task in the same iteration.
  const address = ['--run-id', root.id, ...child, '--step', task.step, '--expected-round', String(task.round)];
  const group = task.kind === 'task' ? 'human-task' : 'approval';
  if (task.candidates) address.push('--candidate', `<1-${task.candidates}>`);
  const command = (verb: string, form?: Form): string =>
    commandToType(call, [group, verb, ...address, ...blanks(form)], root.name);
  return [
    command(task.kind === 'task' ? 'complete' : 'approve', asked.form),
    ...(task.canPushBack ? [command('push-back', asked.pushBack?.form)] : []),
    ...(task.kind === 'approval' ? [command('reject')] : []),
  ];
}

function blanks(form: Form | undefined): string[] {
  // Its one field is optional, but is what a push-back is for.
  if (form === FEEDBACK_FORM) return ['--input', 'feedback=<string>'];
  return Object.entries(form?.properties ?? {})
    .filter(([name, field]) => form?.required?.includes(name) && field.default === undefined)
    .flatMap(([name, field]) => ['--input', `${name}=<${field.enum?.join('|') ?? field.type}>`]);
}
