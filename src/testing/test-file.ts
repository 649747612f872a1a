import type { Json, JsonObject, Scalar } from '../values/json.ts';
import { formatProblem } from '../workflow/problem.ts';
import { fitsShape } from '../workflow/shapes/check-shape.ts';
import { asWritten, type Field } from '../workflow/source/field.ts';
import { readDocuments } from '../workflow/source/read-documents.ts';
import { LoadAborted, LoadReport } from '../workflow/source/report.ts';
import { renameHint } from '../workflow/source/workflow-source.ts';
import { testFileShape } from './shape.ts';

// A test file as it is written, so its keys keep their spelling.

export type Scalars = Readonly<Record<string, Scalar>>;
export type MockVerdict = 'met' | 'not_met';

export interface CheckAnswer {
  readonly exit_code?: number;
  readonly stdout?: string;
  readonly accepted?: boolean;
  readonly summary?: string;
  readonly findings?: readonly JsonObject[];
}

export type MockCheck = 'passed' | 'failed' | CheckAnswer;
/** One word for all of a step's checks, or an entry for each in order. */
export type MockChecks = 'passed' | 'failed' | readonly MockCheck[];

export interface MockResult {
  readonly exit_code?: number;
  readonly stdout?: string;
  readonly stderr?: string;
  readonly outputs?: JsonObject;
  readonly condition?: MockVerdict;
  /** `null` deletes a file. */
  readonly files?: Readonly<Record<string, Scalar | null>>;
  readonly checks?: MockChecks;
}

export interface MockReview {
  readonly decision: 'approve' | 'reject' | 'push_back';
  readonly values?: JsonObject;
  readonly candidate?: number;
}

export interface MockCall {
  readonly call: string;
  readonly with?: JsonObject;
}

export interface MockTurn extends Partial<MockCall> {
  readonly calls?: readonly MockCall[];
  readonly say?: string;
}

export interface Mock extends MockResult {
  readonly results?: readonly MockResult[];
  readonly precondition?: MockVerdict;
  readonly review?: MockReview;
  readonly reviews?: readonly MockReview[];
  readonly baseline?: MockChecks;
  readonly candidate?: number;
  readonly turns?: readonly MockTurn[];
  readonly verify?: readonly MockCheck[];
}

export interface TextMatch {
  readonly contains?: string;
  readonly matches?: string;
}

export interface StepExpectation {
  readonly status?: string;
  readonly attempts?: number;
  readonly outputs?: JsonObject;
  readonly stdout?: TextMatch;
  readonly stderr?: TextMatch;
  readonly prompt?: string | TextMatch;
  readonly called_with?: { readonly run?: string | TextMatch; readonly with?: JsonObject; readonly env?: Scalars };
  /** For a step inside a `foreach` or a `parallel`: what holds for each item in turn. */
  readonly items?: readonly (string | StepExpectation)[];
}

/** A status alone is short for `{ status }`. */
export function inFull(expected: string | StepExpectation): StepExpectation {
  return typeof expected === 'string' ? { status: expected } : expected;
}

export interface Notification {
  readonly kind: string;
  readonly to?: readonly string[];
  readonly step?: string;
}

export interface Expectation {
  readonly status?: string;
  readonly attempts?: number;
  readonly notifications?: readonly Notification[];
  readonly steps?: Readonly<Record<string, string | StepExpectation>>;
}

interface Setting {
  readonly params?: Scalars;
  readonly env?: Scalars;
  readonly mocks?: Readonly<Record<string, Mock>>;
  readonly default_mock?: Mock;
  readonly real?: readonly string[];
}

export interface TestCase extends Setting {
  readonly name: string;
  readonly expect: Expectation;
  readonly precondition?: MockVerdict;
  readonly trigger?: string;
  readonly scheduled_at?: string;
}

export interface TestFile extends Setting {
  readonly dag?: string;
  readonly secrets?: Scalars;
  readonly cases: readonly TestCase[];
}

export function parseTestFile(path: string, text: string): TestFile | { readonly errors: string[] } {
  const report = new LoadReport();
  try {
    const [root, second] = readDocuments(path, text, report).filter(({ value }) => value !== null);
    if (!root) return { errors: ['the file is empty; it needs a list of cases'] };
    if (root.has('steps') && !root.has('cases')) return { errors: [renameHint(path)] };
    second?.error('a test file has one document');
    if (fitsShape(root, testFileShape, 'a test file')) checkNames(root.at('cases'));
    if (report.failures === 0) return asWritten(root) as Json as unknown as TestFile;
  } catch (error) {
    if (!(error instanceof LoadAborted)) throw error;
  }
  return { errors: report.problems.map(formatProblem) };
}

function checkNames(cases: Field): void {
  const seen = new Set<string>();
  for (const name of cases.items().map((each) => each.at('name'))) {
    if (seen.has(name.text)) name.error(`another case is named "${name.text}"`);
    seen.add(name.text);
  }
}

const RESULT_FIELDS = ['exit_code', 'stdout', 'stderr', 'outputs', 'condition', 'files', 'checks'] as const;

/** The result fields that are written on the mock itself, and not under `results`. */
export function inlineFields(mock: MockResult): string[] {
  return RESULT_FIELDS.filter((field) => mock[field] !== undefined);
}

export function resultsOf(mock: Mock): readonly MockResult[] {
  return mock.results ?? [mock];
}

export function reviewsOf(mock: Mock | undefined): readonly MockReview[] {
  return mock?.reviews ?? (mock?.review ? [mock.review] : []);
}

/** The entry for the nth use, from 0. The last one is reused. */
export function entryAt<T>(entries: readonly T[], index: number): T | undefined {
  return entries[Math.min(index, entries.length - 1)];
}
