import { findBareVariables, findReferences } from '../../values/references.ts';
import { formatPosition, type Position } from '../problem.ts';
import { constEntries } from '../root/consts.ts';
import type { LoadedDocument } from '../root/load-document.ts';
import type { LoadedStep } from '../steps/loading.ts';
import { conditionTexts, envTexts, type ResolvedText, stepTexts, textsAt } from '../steps/resolved-texts.ts';
import { type Finding, findingFor, type NoticeReason, type Sight } from './reference-rules.ts';

/** A reference that has no value before a run. */
export interface Notice extends Position {
  readonly field: string;
  /** As written. */
  readonly reference: string;
  readonly reason?: NoticeReason;
  readonly class: Finding['class'];
  /** False for one that is printed only with `--show-unresolved`. */
  readonly always: boolean;
  readonly message: string;
}

export function formatNotice(notice: Notice): string {
  return `${formatPosition(notice)}: ${notice.message}${notice.reason ? ` reason=${notice.reason}` : ''}`;
}

export function noticesOf(document: LoadedDocument): Notice[] {
  const { workflow, loading, graph, handlers } = document;
  const { root, catalog } = loading;
  const params = workflow.params.declared.filter((param) => (param.default ?? param.eval) !== undefined);
  const paramNames = new Set(params.map(({ name }) => name));
  const variables = new Set([...workflow.env, ...workflow.secrets, ...params].map(({ name }) => name));
  const sight: Sight = {
    catalog,
    params: workflow.params,
    hasConst: (name) => workflow.consts.has(name),
    hasVariable: (name) => variables.has(name),
  };
  const rootTexts = [
    ...textsAt(root, ['dotenv', 'shell', 'shell_args', 'working_dir', 'worker_selector']),
    ...root
      .at('params')
      .items()
      .flatMap((param) => (param.has('name') ? textsAt(param, ['eval']) : [])),
    ...conditionTexts(root),
    ...root
      .at('tasks')
      .items()
      .flatMap((task) => textsAt(task, ['description', 'verify'])),
    ...textsAt(root.get('llm'), ['provider', 'model', 'system', 'base_url']),
  ];
  const notices = [
    ...constNotices(document, sight),
    ...textNotices(envTexts(root), { ...sight, hasVariable: (name) => paramNames.has(name) }),
    ...textNotices(rootTexts, sight),
    ...graphNotices(graph.steps, { ...sight, stepById: () => undefined }),
    ...handlers.flatMap((handler) => stepNotices(handler, sight)),
  ];
  return [...new Map(notices.map((notice) => [`${notice.file} ${notice.field} ${notice.reference}`, notice])).values()];
}

function constNotices({ base, own }: LoadedDocument, sight: Sight): Notice[] {
  const earlier = new Set<string>();
  const params = { declared: [], typed: false };
  const atLoad: Sight = { ...sight, params, hasConst: (name) => earlier.has(name), hasVariable: () => false };
  return (base ? [base, own] : [own]).flatMap((root) =>
    constEntries(root).flatMap(([name, field]) => {
      const notices = textNotices([{ text: field.text, field, path: `${root.at('consts').path}.${name}` }], atLoad);
      earlier.add(name);
      return notices;
    }),
  );
}

function withSteps(steps: readonly LoadedStep[], sight: Sight): Sight {
  const byId = new Map(steps.map(({ step }) => [step.id, step]));
  return { ...sight, stepById: (id) => byId.get(id) ?? sight.stepById?.(id) };
}

function graphNotices(steps: readonly LoadedStep[], sight: Sight): Notice[] {
  const within = withSteps(steps, sight);
  return steps.flatMap((step) => stepNotices(step, within));
}

function stepNotices(loaded: LoadedStep, around: Sight): Notice[] {
  const texts = stepTexts(loaded, around.catalog);
  const own = new Set(loaded.step.env.map(({ name }) => name));
  const before = { ...around, self: loaded.step };
  const sight = { ...before, hasVariable: (name: string): boolean => own.has(name) || around.hasVariable(name) };
  const inLoop = { ...sight, inLoop: true };
  return [
    ...textNotices(
      texts.filter(({ sets, perItem }) => sets === undefined && !perItem),
      sight,
    ),
    ...textNotices(
      texts.filter(({ sets }) => sets !== undefined),
      before,
    ),
    ...textNotices(
      texts.filter(({ perItem }) => perItem),
      withSteps(loaded.inner, inLoop),
    ),
    ...graphNotices(loaded.inner, inLoop),
  ];
}

/** An `env` entry also sees the entries before it. */
function textNotices(texts: readonly ResolvedText[], around: Sight): Notice[] {
  const earlier = new Set<string>();
  const sight = { ...around, hasVariable: (name: string): boolean => earlier.has(name) || around.hasVariable(name) };
  return texts.flatMap((resolved) => {
    const { text, sets } = resolved;
    const bare = (sets === undefined ? [] : findBareVariables(text)).map((name) => ({
      text: text.includes(`\${${name}}`) ? `\${${name}}` : `$${name}`,
      path: ['env', name],
    }));
    const notices = [...findReferences(text), ...bare].flatMap((reference) => {
      const finding = findingFor(reference.path, sight);
      return finding ? [noticeOf(reference, finding, resolved)] : [];
    });
    if (sets !== undefined) earlier.add(sets);
    return notices;
  });
}

function noticeOf(reference: { text: string; path: readonly string[] }, finding: Finding, place: ResolvedText): Notice {
  const field = place.path ?? place.field.path;
  const cause =
    reference.path[0] === 'steps'
      ? `in ${field}`
      : `because ${reference.path.join('.')} had no value when ${field} was evaluated`;
  return {
    ...place.field.position,
    field,
    reference: reference.text,
    reason: finding.reason,
    class: finding.class,
    always: finding.class === 'defect',
    message: `${reference.text} was left unchanged ${cause}: ${finding.detail}`,
  };
}
