import type { Field } from '../source/field.ts';
import type { RunBody, StepBody } from '../step.ts';
import type { LoadContext, StepOperation } from './load-context.ts';

/** Under a root `ssh`, a `run` step is a call of `ssh.run`, unless it has a container or names a local `type`. */
export function remoteCall(step: Field, body: RunBody, { root, handlerKind }: LoadContext): StepOperation | undefined {
  if (!root.get('ssh') || step.get('container') || step.trimmed('type')) return undefined;
  // A handler may come from the base config, which knows nothing of a workflow's workspace.
  const rival = (handlerKind ? ['container'] : ['container', 'workspace']).find((key) => root.get(key)?.value);
  if (rival) {
    return step.error(
      `with both ssh and ${rival} at the root, this step could be meant for either; ` +
        `write action: ssh.run for the server, or action: exec for the ${rival}`,
    );
  }
  for (const key of ['stdin', 'sandbox'].filter((local) => step.get(local)?.value)) {
    step.at(key).error(`${key} cannot be used with ssh, which runs this step on the server; action: exec runs here`);
  }
  if (body.shell.packages.length > 0) step.error('shell_packages cannot be used with ssh');
  const shell = [...(body.interpreter ?? body.shell.words)];
  const inputs = step.at('with').withValue({ command: [...body.texts], ...(shell.length > 0 && { shell }) });
  return { kind: 'action', action: 'ssh.run', inputs };
}

/** Its `working_dir` is on the server, so its local files start at the run's directory. */
export function isRemote(body: StepBody): boolean {
  return body.kind === 'action' && body.action === 'ssh.run';
}
