import type { Actor } from '../../run/events.ts';
import type { RunRequest } from '../../runtime/create/new-run.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
import { findWorkflow } from '../../runtime/definition/directory.ts';
import { pinDefinition } from '../../runtime/definition/pin.ts';
import type { Host } from '../../runtime/host/host.ts';
import { Refusal } from '../../values/failure.ts';
import { firstChanged } from '../../workflow/params/bind.ts';
import { paramsFromText } from '../../workflow/params/supplied.ts';
import { runConfigOf } from '../../workflow/root/run-config.ts';
import { steersProcesses } from '../../workflow/steps/task-body.ts';
import { pathFor } from './edit.ts';

/** A new run as a client of the API or of MCP asks for it. */
export interface Submission {
  readonly loaded: LoadedWorkflow;
  readonly actor: Actor;
  readonly dagRunId?: string;
  /** The run's id when the client chose none, so that a repeated request is recognised. */
  readonly impliedId?: string;
  readonly params?: string;
  readonly labels?: readonly string[];
  readonly queue?: string;
  readonly title?: string;
  readonly singleton?: boolean;
}

export function pinStored(host: Host, fileName: string, name?: string): LoadedWorkflow {
  return pinDefinition(findWorkflow(host, fileName).path, host, { name });
}

export function pinText(host: Host, text: string, name?: string): LoadedWorkflow {
  return pinDefinition(pathFor(host, name ?? 'inline'), host, { name, text });
}

export function checkChosenId({ workflow }: LoadedWorkflow, id: string | undefined): void {
  if (id && runConfigOf(workflow).disableRunIdEdit) {
    throw new Refusal('invalid', 'a run ID cannot be chosen: the workflow has run_config.disable_run_id_edit');
  }
}

/** Checks a submission, for `startRun` or `enqueueRun`. */
export function requestOf(submission: Submission): RunRequest {
  const { loaded, actor, dagRunId, impliedId, singleton, queue, params: text = '', labels: written = [] } = submission;
  const labels = written.map((label) => label.trim().toLowerCase());
  const odd = labels.find((label) => !/^[a-z0-9][\w.-]*(=[^\p{C},]*)?$/u.test(label));
  if (odd !== undefined) throw new Refusal('invalid', `invalid label ${JSON.stringify(odd)}: write key or key=value`);
  const params = paramsFromText(text);
  checkChosenId(loaded, dagRunId);
  const changed = runConfigOf(loaded.workflow).disableParamEdit && firstChanged(loaded.workflow.params, params);
  if (changed) {
    throw new Refusal(
      'invalid',
      `parameter "${changed}" cannot be set: the workflow has run_config.disable_param_edit`,
    );
  }
  // Params become environment variables of every step, so an undeclared one could change which programs run.
  const isDeclared = (name: string): boolean => loaded.workflow.params.declared.some((param) => param.name === name);
  const unsafe = params.values.find(({ name }) => name && steersProcesses(name) && !isDeclared(name));
  if (unsafe) {
    throw new Refusal('invalid', `parameter "${unsafe.name}" would replace a reserved variable; declare it in params`);
  }
  const title = submission.title || undefined;
  return { loaded, trigger: 'manual', actor, id: dagRunId || impliedId, params, labels, singleton, queue, title };
}
