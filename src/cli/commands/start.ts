import { requestFromRun, startRun } from '../../services/runs/start.ts';
import { Failure } from '../../values/failure.ts';
import { runInForeground } from '../foreground.ts';
import type { Invocation } from '../invocation.ts';
import { runOptions, suppliedParams } from '../run-request.ts';
import { loadTargetToRun, targetName } from '../workflow-argument.ts';

export async function start(call: Invocation): Promise<number> {
  const earlierId = call.flags.text('from-run-id');
  if (earlierId !== undefined) return startLike(call, earlierId);
  const request = {
    ...runOptions(call),
    loaded: loadTargetToRun(call),
    params: await suppliedParams(call),
  };
  return runInForeground(call, (engine) => startRun(engine, request));
}

function startLike(call: Invocation, id: string): Promise<number> {
  const { flags, line } = call;
  if (line.rest || flags.has('params') || flags.has('params-stdin')) {
    const source = flags.has('params-stdin') ? ', so --params-stdin is refused' : '';
    throw new Failure(`parameters cannot be provided when using --from-run-id${source}`);
  }
  const options = runOptions(call);
  const newName = flags.text('name');
  return runInForeground(call, async (engine) => {
    const earlier = await requestFromRun(engine, { name: await targetName(call, engine, id), id });
    return startRun(engine, {
      ...earlier,
      ...options,
      loaded: newName ? earlier.loaded.definition.renamed(newName).locate() : earlier.loaded,
      labels: [...(earlier.labels ?? []), ...(options.labels ?? [])],
      selector: options.selector ?? earlier.selector,
      defaultWorkingDir: options.defaultWorkingDir ?? earlier.defaultWorkingDir,
    });
  });
}
