import type { AssistantMessage } from '../director/transcript.ts';
import type { JsonObject } from '../values/json.ts';
import { publishValues } from '../values/outputs/publish.ts';
import type { Published } from '../values/outputs/spec.ts';
import type { ActionCatalog } from '../workflow/action-spec.ts';
import type { Step } from '../workflow/step.ts';
import { neutralOutputs, outputType, requiredOutputs } from './step-facts.ts';
import type { CheckAnswer, MockCheck, MockChecks, MockTurn } from './test-file.ts';

// Turns what a mock says into what the engine would have got from the world.

/** What a replaced step publishes when it succeeds. Declared outputs that the mock leaves out are neutral. */
export function publishedBy(step: Step, given: JsonObject | undefined, catalog: ActionCatalog): Published {
  const { schema, fields, fromStdout } = step.output;
  const required = requiredOutputs(step, catalog);
  const neutral = Object.entries(neutralOutputs(step, catalog) ?? {}).filter(
    ([name]) => !schema || required.includes(name),
  );
  const values = { ...Object.fromEntries(neutral), ...given };
  const published = publishValues(values, false);
  const json = Object.entries(values).filter(([name]) => outputType(step, name) === 'json');
  const isExported = (name: string): boolean =>
    !outputType(step, name) &&
    Boolean(fields ?? fromStdout ?? (step.body.kind === 'action' && step.body.action === 'outputs.write'));
  return {
    outputs: {
      ...published.outputs,
      ...Object.fromEntries(json.map(([name, value]) => [name, JSON.stringify(value)])),
    },
    jsonOutputs: [...(published.jsonOutputs ?? []), ...json.map(([name]) => name)],
    exported: Object.keys(values).filter(isExported),
    output: (schema ?? fields) ? JSON.stringify(values) : undefined,
  };
}

/** A check that the mock says nothing of passes. */
export function checkAt(checks: MockChecks | undefined, index: number): MockCheck {
  return (typeof checks === 'string' ? checks : checks?.[index]) ?? 'passed';
}

function answerOf(check: MockCheck): CheckAnswer {
  if (typeof check === 'object') return check;
  return check === 'passed' ? {} : { exit_code: 1, accepted: false };
}

export function commandEnding(check: MockCheck): { exitCode: number; error?: string; output: string } {
  const { exit_code: exitCode = 0, stdout = '' } = answerOf(check);
  return { exitCode, error: exitCode === 0 ? undefined : `exit status ${exitCode}`, output: stdout };
}

export function criticVerdict(check: MockCheck): string {
  const { findings = [], accepted = findings.length === 0, summary } = answerOf(check);
  return JSON.stringify({ accepted, summary, findings });
}

export function modelMessage(turn: MockTurn, number: number): AssistantMessage {
  const calls = [...(turn.call ? [{ call: turn.call, with: turn.with }] : []), ...(turn.calls ?? [])];
  return {
    role: 'assistant',
    text: turn.say ?? '',
    calls: calls.map((each, index) => ({
      id: `call_${number}_${index}`,
      name: each.call,
      arguments: JSON.stringify(each.with ?? {}),
    })),
  };
}
