import type { JsonObject } from '../values/json.ts';
import type { ActionCatalog } from '../workflow/action-spec.ts';
import { checkExpectation, checkStepExpectation } from './check-expectation.ts';
import { type Complain, checkMockAlone, checkMockFits, checkOutputs, hasResult, resultsAt } from './check-mock.ts';
import { type Gap, gapsOf } from './gaps.ts';
import { effectOf, isCommand, isLanding, maySendBack, neutralValue, substitutes } from './step-facts.ts';
import { childOf, findTarget, hasCandidates, partsOf, type Subject, type Target, topTargets } from './targets.ts';
import {
  inFull,
  inlineFields,
  type Mock,
  type Scalars,
  type StepExpectation,
  type TestCase,
  type TestFile,
} from './test-file.ts';

/** What a case does with one step. */
export interface Handling {
  /** `run`: the engine performs it, since it has no effect of its own. */
  readonly mode: 'run' | 'real' | 'replace';
  readonly mock?: Mock;
  readonly isDefault?: boolean;
}

export interface CaseError {
  readonly source?: string;
  readonly message: string;
}

/** A case, checked against its workflow. It may run only if it has no errors. */
export interface Plan {
  readonly testCase: TestCase;
  readonly params: Scalars;
  readonly env: Scalars;
  readonly secrets: Scalars;
  /** By the step's key, for each step that a run can reach. */
  readonly steps: ReadonlyMap<string, Handling>;
  readonly expected: ReadonlyMap<string, Written<StepExpectation>>;
  readonly hasRealSteps: boolean;
  readonly errors: readonly CaseError[];
  /** What to add to the case, and to the file, so that nothing is left unhandled. */
  readonly fix: JsonObject;
  readonly fileFix: JsonObject;
}

export interface Written<T> {
  /** The key as the file spells it. */
  readonly spelling: string;
  readonly target: Target;
  readonly value: T;
}

export function planCase(file: TestFile, testCase: TestCase, subject: Subject, catalog: ActionCatalog): Plan {
  return new Planner(file, testCase, subject, catalog).plan();
}

class Planner {
  private readonly fieldErrors: Required<CaseError>[] = [];
  private readonly unhandled: CaseError[] = [];
  private readonly steps = new Map<string, Handling>();
  private readonly fixedMocks: JsonObject = {};
  private readonly top: readonly Target[];
  private readonly mocks: ReadonlyMap<string, Written<Mock>>;
  private readonly real: ReadonlyMap<string, Written<true>>;
  private readonly expected: Plan['expected'];
  private readonly defaultMock?: Mock;
  private mayGoBack = false;
  private readonly complain: Complain = (source, message) => void this.fieldErrors.push({ source, message });

  constructor(
    private readonly file: TestFile,
    private readonly testCase: TestCase,
    private readonly subject: Subject,
    private readonly catalog: ActionCatalog,
  ) {
    this.top = topTargets(subject);
    const levels = [file, testCase];
    this.defaultMock = testCase.default_mock ?? file.default_mock;
    this.mocks = new Map(levels.flatMap(({ mocks = {} }) => [...this.byKey('mocks', Object.entries(mocks))]));
    this.real = new Map(
      levels.flatMap(({ real = [] }) => [
        ...this.byKey(
          'real',
          real.map((key) => [key, true] as const),
        ),
      ]),
    );
    const expected = Object.entries(testCase.expect.steps ?? {});
    this.expected = this.byKey(
      'expect.steps',
      expected.map(([key, each]) => [key, inFull(each)]),
    );
  }

  plan(): Plan {
    const { file, testCase, steps, expected, fixedMocks } = this;
    const params = { ...file.params, ...testCase.params };
    const secrets = file.secrets ?? {};
    const { fix, fileFix } = this.planRoot(params, secrets);
    for (const target of this.top) this.planStep(target);
    this.checkFields();
    const fieldErrors = this.fieldErrors.sort((a, b) => Number(a.source > b.source) - Number(a.source < b.source));
    return {
      ...{ testCase, params, secrets, steps, expected, fileFix },
      env: { ...file.env, ...testCase.env },
      hasRealSteps: this.real.size > 0,
      errors: [...fieldErrors, ...this.unhandled],
      fix: { ...fix, ...under('mocks', Object.entries(fixedMocks)) },
    };
  }

  private byKey<T>(path: string, entries: readonly (readonly [string, T])[]): Map<string, Written<T>> {
    const found = new Map<string, Written<T>>();
    for (const [spelling, value] of entries) {
      const target = findTarget(this.top, spelling);
      const twin = target && found.get(target.key);
      if (!target) this.complain(`${path}.${spelling}`, 'the workflow has no such step');
      else if (twin) this.complain(`${path}.${spelling}`, `names the same step as ${twin.spelling}`);
      else found.set(target.key, { spelling, target, value });
    }
    return found;
  }

  private planRoot(params: Scalars, secrets: Scalars): Pick<Plan, 'fix' | 'fileFix'> {
    const { workflow } = this.subject;
    const { precondition } = this.testCase;
    const lacking = workflow.params.declared.filter(
      (param) =>
        !Object.hasOwn(params, param.name) &&
        (substitutes(param.eval) || (param.required && (param.default ?? param.eval) === undefined)),
    );
    for (const param of lacking) {
      const message = param.eval ? 'its eval runs a command' : 'it is required';
      this.unhandled.push({ source: `param ${param.name}`, message: `${message}; give it under params` });
    }
    const unknown = workflow.secrets.filter(({ name }) => this.real.size > 0 && !Object.hasOwn(secrets, name));
    for (const { name } of unknown)
      this.unhandled.push({ source: `secret ${name}`, message: 'a real step may use it; give it under secrets' });
    const hasCommand = workflow.preconditions.some(isCommand);
    if (precondition && !hasCommand) this.complain('precondition', 'the workflow has no command precondition');
    if (hasCommand && !precondition)
      this.unhandled.push({ source: 'precondition', message: 'runs a command; give the case a precondition' });
    return {
      fix: {
        ...under(
          'params',
          lacking.map((param) => [param.name, neutralValue(param)]),
        ),
        ...(hasCommand && !precondition && { precondition: 'met' }),
      },
      fileFix: under(
        'secrets',
        unknown.map(({ name }) => [name, 'TODO']),
      ),
    };
  }

  /** `owner` is the step with `best_of`, for a candidate, whose mock or `real` it shares. */
  private planStep(target: Target, owner?: Target): void {
    const { key, step, label } = target;
    const own = this.mocks.get(key) ?? (owner && this.mocks.get(owner.key));
    const isReal = this.real.has(key) || (owner !== undefined && !this.mocks.has(key) && this.real.has(owner.key));
    const mock = own?.value ?? (isReal ? undefined : this.defaultMock);
    const mode = isReal ? 'real' : this.modeOf(target, own?.value);
    const isUsed = own !== undefined || mode === 'replace' || gapsOf(target, { mode }, this.catalog).length > 0;
    const handling: Handling = { mode, mock: isUsed ? mock : undefined, isDefault: !own && isUsed && !!mock };
    this.steps.set(key, handling);
    this.mayGoBack ||= maySendBack(step);
    if (own && mode === 'replace') checkOutputs(`mocks.${own.spelling}`, own.value, step, this.catalog, this.complain);

    const gaps = gapsOf(target, handling, this.catalog);
    for (const { message } of gaps) this.unhandled.push({ source: label, message });
    if (gaps.length > 0) this.fixedMocks[own?.spelling ?? owner?.key ?? key] = mended(own?.value, gaps);
    if (mode !== 'replace') this.planParts(target);
  }

  private planParts(target: Target): void {
    const { step, label } = target;
    const child = childOf(target);
    if (step.body.kind === 'child' && step.body.mode === 'run' && !child) {
      const message = `its child ${step.body.workflow} is missing, recursive or chosen at run time; mock the whole step`;
      this.unhandled.push({ source: label, message });
    }
    if (child?.workflow.preconditions.some(isCommand)) {
      const source = `${label}, child ${child.workflow.name}, precondition`;
      this.unhandled.push({ source, message: 'runs a command; mock the whole step' });
    }
    for (const part of partsOf(target)) this.planStep(part, hasCandidates(step) ? target : undefined);
  }

  private modeOf(target: Target, own: Mock | undefined): Handling['mode'] {
    const { step, key } = target;
    if (step.body.kind === 'task' || step.body.kind === 'director' || hasCandidates(step)) return 'run';
    // A step whose parts the case names runs them. Only its repeat's verdict is then left to script.
    const isOpened = [this.mocks, this.real, this.expected].some((named) =>
      [...named.keys()].some((each) => each.startsWith(`${key}/`)),
    );
    if (isOpened && !(own && replacesBody(own))) return 'run';
    return (own && hasResult(own)) || this.hasEffects(target) ? 'replace' : 'run';
  }

  private hasEffects(target: Target): boolean {
    const { step } = target;
    const needsHandling = (part: Target): boolean =>
      this.hasEffects(part) || gapsOf(part, { mode: 'run' }, this.catalog).length > 0;
    return effectOf(step, this.catalog) !== undefined || partsOf(target).some(needsHandling);
  }

  /** True only where it is certain, so never inside a loop or a child. */
  private runsAtMostOnce({ key, step }: Target): boolean {
    const { retry, type } = this.subject.workflow;
    const isTop = this.top.some((each) => each.key === key);
    return isTop && !(step.retry || step.repeat || retry || type === 'agent' || this.mayGoBack);
  }

  private checkFields(): void {
    const { complain, catalog, defaultMock, testCase } = this;
    if (defaultMock) checkMockAlone('default_mock', defaultMock, complain);
    for (const [path, { outputs }] of defaultMock ? resultsAt('default_mock', defaultMock) : [])
      if (outputs) complain(`${path}.outputs`, 'a default mock cannot have outputs');
    for (const [key, { spelling, target, value: mock }] of this.mocks) {
      const path = `mocks.${spelling}`;
      const { kind } = target.step.body;
      checkMockAlone(path, mock, complain);
      checkMockFits(path, mock, target.step, complain);
      if ((mock.results?.length ?? 0) > 1 && this.runsAtMostOnce(target))
        complain(`${path}.results[1]`, 'can never be used: the step is executed once, and takes one result');
      if (hasResult(mock) && this.real.has(key)) complain(path, 'a real step cannot have a result');
      if (hasResult(mock) && (kind === 'task' || kind === 'director'))
        complain(path, `this step cannot have a result; give it ${kind === 'task' ? 'a review' : 'turns'}`);
    }
    for (const { spelling, target } of this.real.values()) {
      const { step } = target;
      if (step.body.kind === 'foreach' && !hasCandidates(step))
        complain(`real.${spelling}`, `a foreach cannot be real; name its steps, as ${spelling}/step`);
      if (isLanding(step) || step.body.kind === 'director')
        complain(`real.${spelling}`, 'this step is never real in a test');
    }
    for (const [path, named] of Object.entries({ mocks: this.mocks, real: this.real, 'expect.steps': this.expected }))
      for (const [key, { spelling }] of named)
        if (!this.steps.has(key))
          complain(`${path}.${spelling}`, 'the step around it is replaced by a mock, so it never runs');
    checkExpectation(testCase.expect, complain);
    for (const { spelling, target, value } of this.expected.values())
      checkStepExpectation(`expect.steps.${spelling}`, value, target.step, catalog, complain);
    if (testCase.scheduled_at !== undefined && !isInstant(testCase.scheduled_at))
      complain('scheduled_at', 'must be an RFC 3339 time, such as 2030-01-31T02:30:00Z');
  }
}

function isInstant(text: string): boolean {
  return /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(text) && !Number.isNaN(Date.parse(text));
}

function replacesBody(mock: Mock): boolean {
  return resultsAt('', mock).some(([, result]) => inlineFields(result).some((field) => field !== 'condition'));
}

/** A case's mock displaces the file's, so the fix repeats what the mock has already. */
function mended(mock: Mock | undefined, gaps: readonly Gap[]): JsonObject {
  return gaps.reduce<Mock>((result, gap) => gap.mend(result), mock ?? {}) as JsonObject;
}

function under(key: string, entries: readonly (readonly [string, JsonObject[string]])[]): JsonObject {
  return entries.length > 0 ? { [key]: Object.fromEntries(entries) } : {};
}
