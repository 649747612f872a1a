import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { catalog } from '../../actions/catalog.ts';
import { diskFiles } from '../../process/files.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
import { hostReads, startTexts, variablesIn } from '../../runtime/environment/pinned.ts';
import type { Host } from '../../runtime/host/host.ts';
import { compare, type Mismatch } from '../../testing/compare.ts';
import { type CaseError, type Plan, planCase } from '../../testing/plan.ts';
import type { CaseReport } from '../../testing/report.ts';
import type { Subject } from '../../testing/targets.ts';
import type { TestCase, TestFile } from '../../testing/test-file.ts';
import { unusedAnswers } from '../../testing/unused.ts';
import { Failure } from '../../values/failure.ts';
import { type JsonObject, mapStrings } from '../../values/json.ts';
import { maskText } from '../../values/secrets.ts';
import { bindParams } from '../../workflow/params/bind.ts';
import { asTexts } from './case-engine.ts';
import { CaseRun, type CaseSetting } from './case-run.ts';
import { MemoryFiles } from './memory-files.ts';
import { outcomeOf } from './outcome.ts';

export interface CaseOptions extends CaseSetting {
  readonly keeps?: boolean;
}

export interface CaseResult {
  readonly report: Omit<CaseReport, 'file'>;
  /** Of a run that finished: the status of each top-level step that the case says nothing of. */
  readonly unlisted?: ReadonlyMap<string, string>;
}

export function planFor(file: TestFile, testCase: TestCase, loaded: LoadedWorkflow): Plan {
  return planCase(file, testCase, subjectOf(loaded), catalog);
}

function subjectOf({ definition, file, workflow }: LoadedWorkflow): Subject {
  return {
    workflow,
    child(name): Subject | undefined {
      const child = definition.child(file, name);
      return child && subjectOf(child);
    },
  };
}

export async function runCase(plan: Plan, loaded: LoadedWorkflow, options: CaseOptions): Promise<CaseResult> {
  const { name } = plan.testCase;
  const errors = plan.errors.length > 0 ? plan.errors : await paramErrors(plan, loaded);
  if (errors.length > 0)
    return { report: { name, result: 'invalid', errors, fix: asYaml(plan.fix), file_fix: asYaml(plan.fileFix) } };

  const began = performance.now();
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'reprise-case-')));
  try {
    // Only a real step, or a person afterwards, needs the logs on disk.
    const run = new CaseRun(plan, loaded, dir, plan.hasRealSteps || options.keeps ? diskFiles : new MemoryFiles());
    await run.run(options);
    const [root] = run.script.runs.values();
    const outcome = root && !run.unfinished ? outcomeOf(run, root) : undefined;
    const failures: Mismatch[] = outcome
      ? compare(plan, outcome)
      : [run.unfinished ?? { field: 'error', actual: 'the run never began' }];
    const isSurprise = outcome && failures.length > 0 && plan.testCase.expect.status !== outcome.status;
    const told = { failures: orNothing(failures), run_error: isSurprise ? root?.error : undefined };
    const hidden = [
      ...run.script.secrets,
      ...asTexts(plan.secrets).values(),
      ...hostValues(loaded, plan, options.host),
    ];
    const report = {
      name,
      result: failures.length > 0 ? 'fail' : 'pass',
      duration_ms: Math.round(performance.now() - began),
      ...(await masked(told, hidden)),
      default_mocked: orNothing([...run.script.defaultMocked]),
      unused: outcome && orNothing(unusedAnswers(plan, (key, list) => run.script.usesOf(key, list))),
      auto_approved: orNothing([...run.autoApproved]),
      notifications: orNothing(run.notifications),
      case_dir: options.keeps ? dir : undefined,
    } as const;
    const top = loaded.workflow.steps.map((step) => step.id ?? step.name).filter((key) => !plan.expected.has(key));
    return { report, unlisted: outcome && new Map(top.map((key) => [key, outcome.step(key).status])) };
  } finally {
    if (!options.keeps) rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
  }
}

async function paramErrors({ params }: Plan, { workflow }: LoadedWorkflow): Promise<CaseError[]> {
  const values = [...asTexts(params)].map(([name, value]) => ({ name, value }));
  try {
    await bindParams(workflow.params, { values }, async (): Promise<undefined> => undefined);
    return [];
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return [{ source: 'params', message: error.message }];
  }
}

/** What the workflows take from this machine's variables, which must reach neither a CI log nor an updated file. */
function hostValues({ definition, workflow }: LoadedWorkflow, { env }: Plan, { variables }: Host): string[] {
  const atStart = definition.workflows().flatMap(startTexts);
  const names = [...atStart.flatMap(variablesIn), ...hostReads(definition, workflow, variables).map(([name]) => name)];
  return names.filter((name) => !Object.hasOwn(env, name)).flatMap((name) => variables.get(name) || []);
}

/** Masks what came from the run. The names of steps and fields are the test's own, and a status is the engine's. */
async function masked(
  { failures, run_error: error }: Pick<CaseReport, 'failures' | 'run_error'>,
  hidden: readonly string[],
): Promise<Pick<CaseReport, 'failures' | 'run_error'>> {
  const secrets = new Map(hidden.map((value, index) => [String(index), value]));
  const mask = async (text: string): Promise<string> => maskText(text, secrets);
  const maskOne = async ({ expected, actual, ...where }: Mismatch): Promise<Mismatch> => ({
    ...where,
    expected: expected && (await mapStrings(expected, mask)),
    actual: actual && (await mapStrings(actual, mask)),
  });
  return {
    failures: failures && (await Promise.all(failures.map((each) => (each.field === 'status' ? each : maskOne(each))))),
    run_error: error && (await mask(error)),
  };
}

function asYaml(fix: JsonObject): string | undefined {
  return Object.keys(fix).length > 0 ? dump(fix, { flowLevel: 2, lineWidth: -1 }) : undefined;
}

function orNothing<T>(list: readonly T[]): readonly T[] | undefined {
  return list.length > 0 ? list : undefined;
}
