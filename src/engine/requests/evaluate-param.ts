import { evaluateText } from '../../actions/command/evaluate.ts';
import type { LaunchResult } from '../../process/launch.ts';
import { MARK_VARIABLE } from '../../process/mark.ts';
import { failedLaunch } from '../../process/protocol.ts';
import type { Variables } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import type { Engine } from '../engine.ts';
import { defaultShellOf, type RunEnvironment } from '../environment/environment.ts';
import { declaredScope } from '../environment/run-scope.ts';
import { newId } from '../ids.ts';

interface Occasion {
  readonly engine: Engine;
  readonly workflow: Workflow;
  readonly earlier: Variables;
  readonly parent?: RunEnvironment;
}

/** A param's `eval`. It comes before the run exists, so nothing of it is spooled or adopted. */
export function evaluateParam(text: string, { engine, workflow, earlier, parent }: Occasion): Promise<string> {
  const keeper = engine.keeper.current();
  const host = parent?.host ?? engine.host.variables;
  return evaluateText(text, {
    workflow: { ...workflow, shell: { words: [], packages: [] } },
    scope: { ...declaredScope(workflow, { values: [...earlier] }), variables: earlier, inherited: host },
    cwd: engine.host.cwd,
    defaultShell: parent?.defaultShell ?? defaultShellOf(engine.host),
    hostVariables: host,
    privatePath: (name): string => keeper.privatePath(name),
    mask: (output): string => maskText(output, parent?.secrets ?? new Map()),
    routerValue: (): undefined => undefined,
    async probe(launch, { timeoutMs }): Promise<LaunchResult> {
      const key = newId();
      const env = { ...launch.env, [MARK_VARIABLE]: `${launch.env[MARK_VARIABLE] ?? ''}<${key}>` };
      const streams = { stdout: { copies: [], captureLimit: workflow.maxOutputSize }, stderr: { copies: [] } };
      const result = await keeper.launch({
        ...launch,
        ...streams,
        env,
        key,
        mark: `<${key}>`,
        secrets: [],
        keepersDir: engine.keeper.dir,
        timeoutMs,
      });
      return result ?? failedLaunch('interrupted', 'interrupted');
    },
  });
}
