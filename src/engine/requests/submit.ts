import type { Actor } from '../../run/events.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { paramsFromText } from '../../workflow/params/supplied.ts';
import type { Located } from '../definition/definition.ts';
import { pinDefinition } from '../definition/pin.ts';
import type { Engine, Host } from '../engine.ts';
import { findWorkflow } from '../workflows/directory.ts';
import { pathFor } from '../workflows/edit.ts';
import { enqueueRun } from './enqueue.ts';
import type { RunRequest } from './new-run.ts';
import { unlessLive } from './singleton.ts';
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
  const begin = (): Promise<Underway> => startRun(engine, requestOf(submission));
  return submission.singleton ? unlessLive(engine, submission.located.workflow.name, ['running'], begin) : begin();
}

export function submitToQueue(engine: Engine, submission: Submission): Promise<RunRow> {
  const { singleton, located, queue } = submission;
  const add = (): Promise<RunRow> => enqueueRun(engine, { ...requestOf(submission), queue });
  return singleton ? unlessLive(engine, located.workflow.name, ['running', 'queued'], add) : add();
}

function requestOf({ located, actor, dagRunId, params = '', labels: written = [] }: Submission): RunRequest {
  const labels = written.map((label) => label.trim().toLowerCase());
  const odd = labels.find((label) => !/^[a-z0-9][\w.-]*(=[^\p{C},]*)?$/u.test(label));
  if (odd !== undefined) throw new Refusal('invalid', `invalid label ${JSON.stringify(odd)}: write key or key=value`);
  return { located, trigger: 'manual', actor, id: dagRunId || undefined, params: paramsFromText(params), labels };
}
