import type { ActionCatalog } from '../action-spec.ts';
import { warnOfOldSpelling } from '../shapes/check-shape.ts';
import { asWritten, type Field } from '../source/field.ts';
import type { WorkflowSource } from '../source/workflow-source.ts';
import { withCandidates } from '../steps/best-of.ts';
import { loadConditions } from '../steps/conditions.ts';
import { loadContainers } from '../steps/container/load-container.ts';
import { loadCustomActions } from '../steps/custom-actions.ts';
import { loadEnv } from '../steps/env.ts';
import { type LoadedGraph, loadGraph } from '../steps/graph/load-graph.ts';
import type { LoadContext, LoadedStep, WorkflowType } from '../steps/load-context.ts';
import { loadDefaults } from '../steps/overlay.ts';
import { loadRootShell } from '../steps/run-body.ts';
import { loadSandbox } from '../steps/sandbox.ts';
import type { Workflow } from '../workflow.ts';
import { agentSteps, loadGoals } from './agent.ts';
import { loadArtifacts } from './artifacts.ts';
import { overBase } from './base-config.ts';
import { loadBudget } from './budget.ts';
import { loadConsts } from './consts.ts';
import { loadHandlers } from './handlers.ts';
import { loadLabels } from './labels.ts';
import { loadRootParams } from './params.ts';
import { loadSecrets } from './secrets.ts';
import { loadRunRetry, loadSections } from './sections.ts';
import { checkLandings, loadWorkspace } from './workspace.ts';

interface WrittenDocument {
  readonly name: string;
  /** As written. */
  readonly field: Field;
  /** With only the keys that have the right shape. */
  readonly own: Field;
  readonly base?: Field;
}

/** A loaded workflow, with the source fields that `validate` inspects. */
export interface LoadedDocument extends WrittenDocument {
  readonly workflow: Workflow;
  readonly context: LoadContext;
  readonly graph: LoadedGraph;
  readonly handlers: readonly LoadedStep[];
}

export function loadDocument(
  document: WrittenDocument,
  source: WorkflowSource,
  catalog: ActionCatalog,
): LoadedDocument {
  const { name, field, own, base } = document;
  const named = own.mapOf([...own.entries(), ['name', own.at('name').withValue(name)]]);
  const root = base ? overBase(base, named) : named;
  const type = typeOf(root);
  const settings = loadSettings(root);
  const values = {
    consts: loadConsts(base ? [base, own] : [own]),
    params: loadRootParams(root, source),
    env: loadEnv(root.get('env')),
    secrets: loadSecrets(root, catalog),
    preconditions: loadConditions(root.get('preconditions')),
    sections: loadSections(root, catalog),
  };
  const customActions = loadCustomActions(root, catalog);
  // Register the names in an invalid section, so that their calls are not also reported as unknown.
  for (const section of ['actions', 'step_types'].filter((key) => !own.has(key))) {
    for (const [faulty] of field.at(section).entries()) customActions.set(faulty, undefined);
  }
  const defaults = loadDefaults(root.get('defaults'));
  const { defaultWorkingDir = source.checkout } = source;
  const context: LoadContext = { catalog, root, type, customActions, defaults, defaultWorkingDir };
  const graph = loadGraph(root.at('steps'), context);
  const handlers = loadHandlers(context);
  const steps = withCandidates(graph.steps);

  checkLandings(graph.steps, [...handlers.values()], settings.workspace !== undefined);
  const isAgent = type === 'agent';
  if (isAgent && steps.length === 0) root.at('steps').error('type: agent requires at least one step');
  if (!isAgent && root.at('tasks').items().length > 0) root.at('tasks').error('tasks require type: agent');
  const workflow: Workflow = {
    name,
    ...settings,
    ...values,
    type: isAgent ? 'agent' : 'graph',
    steps: isAgent ? agentSteps(steps) : steps,
    handlers: Object.fromEntries(Array.from(handlers, ([handlerKind, { step }]) => [handlerKind, step])),
    baseHandlers: [...handlers.keys()].filter((handlerKind) => !own.at('handler_on').get(handlerKind)),
    artifacts: loadArtifacts([...graph.steps, ...handlers.values()], context),
    containers: loadContainers(root, [...graph.steps, ...handlers.values()].flatMap(withBody)),
    budget: loadBudget(root.get('budget')),
    goals: isAgent ? loadGoals(root, field) : [],
  };
  return { ...document, workflow, context, graph, handlers: [...handlers.values()] };
}

/** The steps, the handlers, and the bodies of their loops. */
export function everyStep({ graph, handlers }: LoadedDocument): LoadedStep[] {
  return [...graph.steps, ...handlers].flatMap(withBody);
}

function withBody(loaded: LoadedStep): LoadedStep[] {
  return [loaded, ...loaded.inner.flatMap(withBody)];
}

function typeOf(root: Field): WorkflowType {
  const type = root.string('type') ?? 'graph';
  if (type !== 'controller') return type as WorkflowType;
  warnOfOldSpelling(root.at('type'), 'use type: agent', `${root.at('type').path}: controller`);
  return 'agent';
}

type RootSettings = Omit<
  Workflow,
  | ('name' | 'type' | 'steps' | 'handlers' | 'baseHandlers' | 'artifacts' | 'goals')
  | ('consts' | 'params' | 'env' | 'secrets' | 'preconditions' | 'sections')
>;

function loadSettings(root: Field): RootSettings {
  const runs = root.number('hist_retention_runs');
  const workerSelector = root.get('worker_selector');
  return {
    description: root.trimmed('description'),
    group: root.trimmed('group'),
    labels: loadLabels(root),
    ...dotenvOf(root.get('dotenv'), Boolean(root.get('workspace')?.value)),
    shell: loadRootShell(root),
    workingDir: root.trimmed('working_dir'),
    workspace: loadWorkspace(root.get('workspace')),
    sandbox: loadSandbox(root.get('sandbox')),
    retry: loadRunRetry(root.get('retry_policy')),
    timeoutSec: root.number('timeout_sec') ?? 0,
    delaySec: root.number('delay_sec') ?? 0,
    maxActiveSteps: Math.max(root.number('max_active_steps') ?? 0, 0),
    cleanUpSec: root.number('max_clean_up_time_sec') || 5,
    maxOutputSize: root.number('max_output_size') || 1024 * 1024,
    restartWaitSec: root.number('restart_wait_sec') ?? 0,
    logDir: root.trimmed('log_dir'),
    retention: runs ? { runs } : { days: root.number('hist_retention_days') || 30 },
    queue: root.trimmed('queue'),
    workerSelector: workerSelector && asWritten(workerSelector),
  };
}

/** The `.env` of the user's checkout often leads to real services, so a workspace gets it only by name. */
function dotenvOf(field: Field | undefined, hasWorkspace: boolean): Pick<Workflow, 'dotenv' | 'namesDotenv'> {
  if (field?.items().length === 0) return { dotenv: [], namesDotenv: false };
  const listed = (field?.texts() ?? []).map((path) => path.trim()).filter((path) => path !== '');
  const namesDotenv = listed.includes('.env');
  return { dotenv: [...new Set(hasWorkspace && !namesDotenv ? listed : ['.env', ...listed])], namesDotenv };
}
