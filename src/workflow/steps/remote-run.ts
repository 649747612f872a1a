import type { Field } from '../source/field.ts';
import type { RunBody, StepBody } from '../step.ts';
import type { StepOperation } from './load-context.ts';

/** Under a root `ssh`, a `run` step is a call of `ssh.run`, unless it has a container or names a local `type`. */
export function remoteCall(step: Field, body: RunBody, root: Field): StepOperation | undefined {
  if (!root.get('ssh') || root.get('container') || step.get('container') || step.trimmed('type')) return undefined;
  if (body.shell.packages.length > 0) step.error('shell_packages cannot be used with ssh');
  const shell = [...(body.interpreter ?? body.shell.words)];
  const inputs = step.at('with').withValue({ command: [...body.texts], ...(shell.length > 0 && { shell }) });
  return { kind: 'action', action: 'ssh.run', inputs };
}

/** Its `working_dir` is on the server, so its local files start at the run's directory. */
export function isRemote(body: StepBody): boolean {
  return body.kind === 'action' && body.action === 'ssh.run';
}
