import type { Json } from '../../values/json.ts';
import type { Field } from '../source/field.ts';
import type { LoadContext, LoadedStep } from '../steps/load-context.ts';
import type { Workflow } from '../workflow.ts';

const MENTION = /\$\{(context\.paths\.artifacts_dir|(env\.)?DAG_RUN_ARTIFACTS_DIR)\}|\$DAG_RUN_ARTIFACTS_DIR\b/;

export function loadArtifacts(steps: readonly LoadedStep[], context: LoadContext): Workflow['artifacts'] {
  const settings = context.root.at('artifacts');
  const setting = settings.get('enabled')?.value;
  const uses = steps.flatMap((step) => usesOf(step, context));
  if (setting === false) {
    for (const use of uses) use.error('artifact actions and outputs require artifacts.enabled to be true');
  }
  const enabled = setting === undefined ? uses.length > 0 || mentions(context.root.object) : setting === true;
  return { enabled, dir: settings.trimmed('dir') };
}

function usesOf({ step, field, inner }: LoadedStep, context: LoadContext): Field[] {
  const uses = inner.flatMap((part) => usesOf(part, context));
  if (step.stdout.artifact) uses.push(field.at('stdout', 'artifact'));
  if (step.stderr.artifact) uses.push(field.at('stderr', 'artifact'));
  if (step.body.kind === 'action' && context.catalog.get(step.body.action)?.usesArtifacts)
    uses.push(field.at('action'));
  return uses;
}

function mentions(value: Json): boolean {
  if (typeof value === 'string') return MENTION.test(value);
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(([key, part]) => MENTION.test(key) || mentions(part));
}
