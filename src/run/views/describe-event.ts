import { runLabel } from '../../workflow/full-name.ts';
import { describeAgentWait } from '../agent-waits.ts';
import type { RunEvent } from '../events.ts';
import { LIMIT_REACHED } from '../repeat.ts';
import { describeReported } from '../spend.ts';

interface EventLine {
  readonly level: 'info' | 'warn' | 'error';
  readonly message: string;
}

/** An event in words, for the run's log. The bookkeeping ones have none. */
export function describeEvent(event: RunEvent): EventLine | undefined {
  const info = (message: string): EventLine => ({ level: 'info', message });
  const warn = (message: string): EventLine => ({ level: 'warn', message });
  switch (event.type) {
    case 'attempt.ended':
      return event.interrupted && warn(event.error ?? 'interrupted');
    case 'run.created':
      return info(`run ${runLabel(event.origin)} created`);
    case 'run.queued':
      return info('run queued');
    case 'run.held':
      return warn(`run stays queued: ${event.reason}`);
    case 'run.claimed':
      return info(event.worker ? `run started on worker ${event.worker}` : 'run started');
    case 'run.parked':
      return info('run waits, and holds no worker meanwhile');
    case 'run.handed-over':
      return info('run queued for another machine');
    case 'run.moved':
      return warn(`run moved off the filesystem "${event.from}"${event.actor ? ` by ${event.actor.name}` : ''}`);
    case 'run.retried':
      if (event.automatic) return info('retrying the run, as its retry_policy says');
      return info(event.step ? `retrying step "${event.step}"` : 'retrying the run');
    case 'run.retry-lapsed':
      return warn('the automatic retry was given up: no scheduler ran in time');
    case 'run.stopped':
      return warn(`stop requested${event.actor ? ` by ${event.actor.name}` : ''}`);
    case 'run.timed-out':
      return warn('run timed out');
    case 'run.over-budget':
      return warn('budget reached');
    case 'usage.recorded': {
      const used = describeReported(event.spend);
      const facts = [used && `used ${used}`, event.denials && `was denied ${event.denials.join(', ')}`].filter(Boolean);
      const message = `${event.source} ${facts.join('; it ')}`;
      if (event.denials) return warn(message);
      return used && event.launch !== undefined ? info(message) : undefined;
    }
    case 'run.ended':
      return { level: event.status === 'failed' ? 'error' : 'info', message: `run ${event.status}` };
    case 'preconditions.ended':
      if (event.verdict === 'error' && event.error) return { level: 'error', message: event.error };
      return event.verdict === 'unmet' ? info(event.error ?? 'a precondition was not met') : undefined;
    case 'check.ended':
      return event.error ? info(`check: ${event.error}`) : undefined;
    case 'attempt.started':
      return info(`step "${event.node}" started`);
    case 'outage.began':
      if (event.pullRequest) return info(describeAgentWait(event));
      return warn(`step "${event.node}" waits: ${describeAgentWait(event)}`);
    case 'outage.retried':
      return info(`trying at once${event.actor ? `, as ${event.actor.name} asked` : ''}`);
    case 'step.paused':
      return info(`step "${event.node}" will ${event.before}`);
    case 'step.ended': {
      const notes = [event.error, event.limitReached && LIMIT_REACHED].filter(Boolean).map((note) => `: ${note}`);
      return {
        level: event.status === 'failed' ? 'error' : 'info',
        message: `step "${event.node}" ${event.status}${notes.join('')}`,
      };
    }
    case 'step.returned':
      return warn(`step "${event.node}" sent the work back to "${event.target}": ${event.reason}`);
    case 'workspace.created':
      return info(
        `workspace on ${event.workspace.branch}, from ${event.workspace.baseName} at ${event.base.slice(0, 12)}`,
      );
    case 'workspace.forked':
      return info(`forked from run ${runLabel(event.from)}, onto ${event.branch}`);
    case 'workspace.ended':
      return event.error ? warn(event.error) : undefined;
    case 'round.started':
      return info(`step "${event.node}" asks a person`);
    case 'round.reminded':
      return info(`step "${event.node}" still waits for a person`);
    case 'round.expired':
      return { level: 'error', message: `step "${event.node}" failed: it expired with no decision` };
    case 'child.started':
      return info(`child run ${runLabel(event.child)} started`);
    case 'task.completed':
      return info(`"${event.node}" completed by ${event.actor.name}`);
    case 'task.pushed-back':
      return info(`"${event.node}" pushed back to "${event.target}" by ${event.actor.name}`);
    case 'task.rejected':
      return info(`"${event.node}" rejected by ${event.actor.name}`);
    case 'round.outdated':
      return warn(`"${event.node}" was not approved, and asks again: ${event.reason}`);
    case 'drift-check.ended': {
      const outdated = event.findings.filter(({ reason }) => reason);
      const reasons = event.error ?? outdated.map(({ node, reason }) => `"${node}": ${reason}`).join('; ');
      return reasons ? warn(`an approval no longer holds, and is asked for again: ${reasons}`) : undefined;
    }
    case 'message.told':
      return info(`step "${event.node}" was sent a message by ${event.actor.name}`);
    case 'decision.refused':
      return warn(`a decision on "${event.node}" was refused: ${event.reason}`);
    case 'agent.settled':
      return info(`goal "${event.goal}" ${event.status}${event.reason && `: ${event.reason}`}`);
    case 'agent.verifying':
      return info(`verifying goal "${event.goal}"`);
    case 'agent.rejected':
    case 'agent.declined':
      return warn(`the model's call was refused: ${event.reason}`);
    case 'agent.aged':
      return info(`observations but the newest ${event.keep} are summarised from now on`);
    case 'lessons.written':
      return info(`lessons added to the change: ${event.files.map(({ file }) => file).join(', ')}`);
    case 'launch.reported':
      return event.refusedHosts && warn(`the sandbox kept "${event.step}" from ${event.refusedHosts.join(', ')}`);
    case 'agent.compacted':
      return warn("the model's context overflowed, so observations were summarised");
    default:
      return undefined;
  }
}
