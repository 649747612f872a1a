import { numberOf } from '../../run/best-of.ts';
import type { EventOf, RunEvent } from '../../run/events.ts';
import { type CheckOutcome, detailsOf, titleOfCheck } from '../../run/judgement.ts';
import { describeReported } from '../../run/spend.ts';
import { nodeOf, type Operation, type RunState } from '../../run/state.ts';
import { describeEvent } from '../../run/views/describe-event.ts';
import { workspaceDirOf } from '../../runtime/environment/environment.ts';
import type { LogEntry } from '../../runtime/host/host.ts';
import { homeOfCopy } from '../../runtime/steps/workspace/copies.ts';
import { lastActivityOf } from '../../services/logs/last-activity.ts';
import type { FeedReader } from '../../services/runs/feed.ts';
import { isCodingAgent, type Step } from '../../workflow/step.ts';
import { layoutOf } from '../../workspace/private/layout.ts';
import { oneLine, plain } from '../print/safe-text.ts';
import { roughDuration } from '../print/words.ts';
import type { Transcript } from './transcript.ts';

const SHOWN_LINES = 12;
const FAILURE = /^\s*(not ok|[✖✗×●]|FAIL|--- FAIL|E {2})|\b(panicked at|error(\[\w+\]| TS\d+)?:)|Error\b/;

/** Tells a person what a run is doing, in terms of the work and not of the engine. */
export class Narrator implements FeedReader {
  /** The warnings that events stand for. While this process drives the run, its log has those too. */
  private readonly ofEvents = new Set<string>();
  private readonly logged: string[] = [];

  constructor(private readonly transcript: Transcript) {}

  log({ level, message }: LogEntry): void {
    if (level === 'warn') this.logged.push(message);
  }

  /** Has `read` bring the events up to date, and then shows what only the log had to say until then. */
  async catchUp<T>(read: () => Promise<T>): Promise<T> {
    const logged = this.logged.splice(0);
    const result = await read();
    for (const message of logged) if (!this.ofEvents.has(message)) this.warn(message);
    return result;
  }

  warn(message: string): void {
    this.transcript.add([this.transcript.paint('yellow', `! ${oneLine(message)}`)]);
  }

  activity(lines: readonly string[], state: RunState): void {
    const { paint } = this.transcript;
    this.transcript.add(lines.map((line) => `  ${paint('dim', '│')} ${oneLine(shortened(line, state))}`));
  }

  event(event: RunEvent, before: RunState): void {
    const described = describeEvent(event);
    if (described?.level === 'warn') {
      this.ofEvents.add(described.message);
      // A workspace that cannot be opened fails the run, whose last lines say why.
      const isFatal = event.type === 'workspace.ended' && before.operations.get(event.operation)?.purpose === 'open';
      if (!isFatal) this.warn(described.message);
    }
    const mark = candidateMark(event, before);
    this.transcript.add(this.linesFor(event, before).map((line) => mark + line));
  }

  showStatus(state: RunState, resumesAt?: number): void {
    const operation = [...state.operations.values()].at(-1);
    const idle = resumesAt
      ? `goes on in ${roughDuration(resumesAt - Date.now())}, even if you close this terminal`
      : state.status;
    const doing = state.halt ? 'stopping' : operation ? describeOperation(operation, state) : idle;
    const activeAt = operation?.node && lastActivityOf(state, operation.node);
    const facts = [
      doing,
      operation && roughDuration(Date.now() - operation.startedAt),
      activeAt && `last activity ${roughDuration(Date.now() - Date.parse(activeAt))} ago`,
      describeReported(state.ledger.total),
    ];
    this.transcript.showStatus(facts.filter(Boolean).join(' · '));
  }

  private linesFor(event: RunEvent, state: RunState): string[] {
    switch (event.type) {
      case 'workspace.ended':
        return this.workspaceLines(event, state);
      case 'attempt.started': {
        const { step, attempts } = nodeOf(state, event.node);
        const spent = attempts.filter(({ result }) => result?.outcome !== 'waiting').length;
        const count = spent > 0 ? `, attempt ${spent + 1}` : '';
        return isCodingAgent(step) ? [this.transcript.paint('bold', oneLine(agentOf(step) + count))] : [];
      }
      case 'check.ended':
        return [
          ...(event.baseline?.outcomes ?? []).flatMap((outcome) =>
            this.checkLines(outcome, state, ' before any change'),
          ),
          ...(event.judgement?.outcomes ?? []).flatMap((outcome) => this.checkLines(outcome, state)),
        ];
      case 'step.ended': {
        const { body } = nodeOf(state, event.node).step;
        return (body.kind === 'run' || body.kind === 'exec') && event.status === 'succeeded'
          ? [this.passed(event.node)]
          : [];
      }
      case 'task.completed':
      case 'task.pushed-back': {
        if (nodeOf(state, event.node).rounds.at(-1)?.isBeforeWork) return [''];
        const by = `by ${event.actor.name}`;
        return ['', event.type === 'task.completed' ? this.passed(`Accepted ${by}`) : oneLine(`↩ Sent back ${by}`)];
      }
      default:
        return [];
    }
  }

  private workspaceLines({ operation, error, at }: EventOf<'workspace.ended'>, state: RunState): string[] {
    const { workspace, roundCount } = state;
    const { purpose, startedAt = at } = state.operations.get(operation) ?? {};
    if (error || !workspace || purpose !== 'open' || roundCount > 0 || state.lastLaunchAt !== undefined) return [];
    const base = `${workspace.baseName} at ${workspace.snapshot.base.slice(0, 12)}`;
    return [this.passed(`Workspace ready, from ${base}`, at - startedAt)];
  }

  private checkLines(outcome: CheckOutcome, state: RunState, when = ''): string[] {
    const { paint } = this.transcript;
    const title = oneLine(titleOfCheck(outcome));
    const [passes, fails] = outcome.kind === 'critic' ? ['accepts it', 'objects'] : ['passes', 'fails'];
    if (outcome.passed) return [this.passed(`${title} ${passes}${when}`)];
    if (outcome.isAccepted) return [`${paint('yellow', '✗')} ${title} ${fails}, which was accepted`];
    const lines = plain(shortened(detailsOf(outcome), state))
      .split('\n')
      .filter((line) => line.trim());
    return [
      `${paint('red', '✗')} ${title} ${fails}${when}`,
      ...excerpt(lines).map((line) => paint('dim', `    ${line}`)),
    ];
  }

  private passed(text: string, ms = 0): string {
    const { paint } = this.transcript;
    return `${paint('green', '✓')} ${oneLine(text)}${ms >= 1000 ? paint('dim', ` (${roughDuration(ms)})`) : ''}`;
  }
}

/** Many test runners end with counts alone, so a long output is shown from its first failure, if one is recognised. */
function excerpt(lines: readonly string[]): string[] {
  const last = Math.max(0, lines.length - SHOWN_LINES);
  const first = lines.findIndex((line) => FAILURE.test(line));
  const start = first < 0 ? last : Math.min(first, last);
  return [...(start > 0 ? ['…'] : []), ...lines.slice(start, start + SHOWN_LINES), ...(start < last ? ['…'] : [])];
}

/** Candidates work side by side, so each line says whose it is. */
function candidateMark(event: RunEvent, { nodes, operations }: RunState): string {
  const named = 'node' in event && event.node ? nodes.get(event.node) : undefined;
  const node = 'operation' in event ? operations.get(event.operation)?.node : named;
  return node?.copy ? `[${numberOf(node)}] ` : '';
}

/** A path in the workspace is shown as the user knows it: from the repository's root. */
function shortened(text: string, state: RunState): string {
  const copies = [...state.nodes.values()].flatMap((node) =>
    node.copy ? layoutOf(homeOfCopy(state, node)).checkout : [],
  );
  return [workspaceDirOf(state) ?? [], copies]
    .flat()
    .reduce((rest, dir) => rest.replaceAll(`file://${dir}/`, '').replaceAll(`${dir}/`, ''), text);
}

function describeOperation({ kind, node, purpose }: Operation, { workflow, roundCount }: RunState): string {
  const setup = roundCount === 0 && workflow.workspace?.setup;
  if (kind === 'workspace')
    return purpose === 'open' ? `preparing the workspace${setup ? `: ${setup}` : ''}` : 'saving the work';
  if (kind === 'round') return 'preparing the review';
  const checks =
    kind === 'check' && node?.step.checks?.list.map((check) => (check.kind === 'command' ? check.text : 'the critic'));
  if (!node || kind !== 'attempt') return checks ? `checking: ${checks.join(', ')}` : 'checking';
  return isCodingAgent(node.step) ? `${agentOf(node.step)} is working` : node.id;
}

function agentOf({ body, name }: Step): string {
  const provider = body.kind === 'action' ? body.inputs.provider : undefined;
  return typeof provider === 'string' && !provider.includes('$') ? provider : name;
}
