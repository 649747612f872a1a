import { evaluateText } from '../../actions/command/evaluate.ts';
import type { LaunchResult } from '../../process/launch.ts';
import { MARK_VARIABLE } from '../../process/mark.ts';
import type { Variables } from '../../values/scope.ts';
import { maskText } from '../../values/secrets.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import type { Engine } from '../context/engine.ts';
import { defaultShellOf, type RunEnvironment } from '../environment/environment.ts';
import { declaredScope } from '../environment/run-scope.ts';
import { newId } from '../host/ids.ts';

interface Occasion {
  readonly engine: Engine;
  readonly workflow: Workflow;
  readonly earlier: Variables;
  readonly parent?: RunEnvironment;
}

/** A param's `eval`. It comes before the run exists, so nothing of it is spooled or adopted. */
export function evaluateParam(text: string, { engine, workflow, earlier, parent }: Occasion): Promise<string> {
  const { launcher } = engine;
  const host = parent?.host ?? engine.host.variables;
  return evaluateText(text, {
    workflow: { ...workflow, shell: { words: [], packages: [] } },
    scope: { ...declaredScope(workflow, { values: [...earlier] }), variables: earlier, inherited: host },
    cwd: engine.host.cwd,
    defaultShell: parent?.defaultShell ?? defaultShellOf(engine.host),
    hostVariables: host,
    privatePath: (name): string => launcher.privatePath(name),
    mask: (output): string => maskText(output, parent?.secrets ?? new Map()),
    routerValue: (): undefined => undefined,
    probe(launch, { timeoutMs }): Promise<LaunchResult> {
      const key = newId();
      const env = { ...launch.env, [MARK_VARIABLE]: `${launch.env[MARK_VARIABLE] ?? ''}<${key}>` };
      const streams = { stdout: { copies: [], captureLimit: workflow.maxOutputSize }, stderr: { copies: [] } };
      return launcher.launch({
        ...launch,
        ...streams,
        env,
        key,
        mark: `<${key}>`,
        secrets: [],
        keeper: launcher.keeperId(),
        timeoutMs,
      });
    },
  });
}
