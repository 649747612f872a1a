import type { Actor } from '../../run/events.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { paramsFromText } from '../../workflow/params/supplied.ts';
import { steersProcesses } from '../../workflow/steps/task-body.ts';
import type { Located } from '../definition/definition.ts';
import { pinDefinition } from '../definition/pin.ts';
import type { Engine, Host } from '../engine.ts';
import { findWorkflow } from '../workflows/directory.ts';
import { pathFor } from '../workflows/edit.ts';
import { enqueueRun } from './enqueue.ts';
import type { RunRequest } from './new-run.ts';
import { startRun, type Underway } from './start.ts';

/** A new run as a client of the API or of MCP asks for it. */
export interface Submission {
  readonly located: Located;
  readonly actor: Actor;
  readonly dagRunId?: string;
  readonly params?: string;
  readonly labels?: readonly string[];
  readonly queue?: string;
  readonly singleton?: boolean;
}

export function pinStored(host: Host, fileName: string, name?: string): Located {
  return pinDefinition(findWorkflow(host, fileName).path, host, { name });
}

export function pinText(host: Host, text: string, name?: string): Located {
  return pinDefinition(pathFor(host, name ?? 'inline'), host, { name, text });
}

export function submitToStart(engine: Engine, submission: Submission): Promise<Underway> {
  return startRun(engine, requestOf(submission));
}

export function submitToQueue(engine: Engine, submission: Submission): Promise<RunRow> {
  return enqueueRun(engine, { ...requestOf(submission), queue: submission.queue });
}

function requestOf(submission: Submission): RunRequest {
  const { located, actor, dagRunId, singleton, params: text = '', labels: written = [] } = submission;
  const labels = written.map((label) => label.trim().toLowerCase());
  const odd = labels.find((label) => !/^[a-z0-9][\w.-]*(=[^\p{C},]*)?$/u.test(label));
  if (odd !== undefined) throw new Refusal('invalid', `invalid label ${JSON.stringify(odd)}: write key or key=value`);
  const params = paramsFromText(text);
  // A param becomes a variable of every step, and one who may start a workflow may not choose what it runs.
  const isDeclared = (name: string): boolean => located.workflow.params.declared.some((param) => param.name === name);
  const unsafe = params.values.find(({ name }) => name && steersProcesses(name) && !isDeclared(name));
  if (unsafe) {
    throw new Refusal('invalid', `parameter "${unsafe.name}" would replace a reserved variable; declare it in params`);
  }
  return { located, trigger: 'manual', actor, id: dagRunId || undefined, params, labels, singleton };
}
