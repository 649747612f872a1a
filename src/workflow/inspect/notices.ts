import { findBareVariables, findReferences } from '../../values/references.ts';
import { formatPosition, type Position } from '../problem.ts';
import { constEntries } from '../root/consts.ts';
import type { LoadedDocument } from '../root/load-document.ts';
import type { LoadedStep } from '../steps/load-context.ts';
import { conditionTexts, envTexts, type ResolvedText, stepTexts, textsAt } from '../steps/resolved-texts.ts';
import { findingFor, type NoticeReason, type ReferenceFinding, type StaticScope } from './reference-rules.ts';

/** A reference that has no value before a run. */
export interface ReferenceNotice extends Position {
  readonly field: string;
  /** As written. */
  readonly reference: string;
  readonly reason?: NoticeReason;
  readonly class: ReferenceFinding['class'];
  /** False for one that is printed only with `--show-unresolved`. */
  readonly always: boolean;
  readonly message: string;
}

export function formatNotice(notice: ReferenceNotice): string {
  return `${formatPosition(notice)}: ${notice.message}${notice.reason ? ` reason=${notice.reason}` : ''}`;
}

export function noticesOf(document: LoadedDocument): ReferenceNotice[] {
  const { workflow, context, graph, handlers } = document;
  const { root, catalog } = context;
  const params = workflow.params.declared.filter((param) => (param.default ?? param.eval) !== undefined);
  const paramNames = new Set(params.map(({ name }) => name));
  const variables = new Set([...workflow.env, ...workflow.secrets, ...params].map(({ name }) => name));
  const scope: StaticScope = {
    catalog,
    params: workflow.params,
    hasConst: (name) => workflow.consts.has(name),
    hasVariable: (name) => variables.has(name),
  };
  const rootTexts = [
    ...textsAt(root, [
      'dotenv',
      'shell',
      'shell_args',
      'working_dir',
      'worker_selector',
      'container',
      'registry_auths',
    ]),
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
    ...constNotices(document, scope),
    ...textNotices(envTexts(root), { ...scope, hasVariable: (name) => paramNames.has(name) }),
    ...textNotices(rootTexts, scope),
    ...graphNotices(graph.steps, { ...scope, stepById: () => undefined }),
    ...handlers.flatMap((handler) => stepNotices(handler, scope)),
  ];
  return [...new Map(notices.map((notice) => [`${notice.file} ${notice.field} ${notice.reference}`, notice])).values()];
}

function constNotices({ base, own }: LoadedDocument, scope: StaticScope): ReferenceNotice[] {
  const earlier = new Set<string>();
  const params = { declared: [], typed: false };
  const atLoad: StaticScope = { ...scope, params, hasConst: (name) => earlier.has(name), hasVariable: () => false };
  return (base ? [base, own] : [own]).flatMap((root) =>
    constEntries(root).flatMap(([name, field]) => {
      const notices = textNotices([{ text: field.text, field, path: `${root.at('consts').path}.${name}` }], atLoad);
      earlier.add(name);
      return notices;
    }),
  );
}

function withSteps(steps: readonly LoadedStep[], scope: StaticScope): StaticScope {
  const byId = new Map(steps.map(({ step }) => [step.id, step]));
  return { ...scope, stepById: (id) => byId.get(id) ?? scope.stepById?.(id) };
}

function graphNotices(steps: readonly LoadedStep[], scope: StaticScope): ReferenceNotice[] {
  const within = withSteps(steps, scope);
  return steps.flatMap((step) => stepNotices(step, within));
}

function stepNotices(loaded: LoadedStep, around: StaticScope): ReferenceNotice[] {
  const texts = stepTexts(loaded, around.catalog);
  const own = new Set(loaded.step.env.map(({ name }) => name));
  const before = { ...around, self: loaded.step };
  const scope = { ...before, hasVariable: (name: string): boolean => own.has(name) || around.hasVariable(name) };
  const inLoop = { ...scope, inLoop: true };
  return [
    ...textNotices(
      texts.filter(({ sets, perItem }) => sets === undefined && !perItem),
      scope,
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
function textNotices(texts: readonly ResolvedText[], around: StaticScope): ReferenceNotice[] {
  const earlier = new Set<string>();
  const scope = { ...around, hasVariable: (name: string): boolean => earlier.has(name) || around.hasVariable(name) };
  return texts.flatMap((resolved) => {
    const { text, sets } = resolved;
    const bare = (sets === undefined ? [] : findBareVariables(text)).map((name) => ({
      text: text.includes(`\${${name}}`) ? `\${${name}}` : `$${name}`,
      path: ['env', name],
    }));
    const notices = [...findReferences(text), ...bare].flatMap((reference) => {
      const finding = findingFor(reference.path, scope);
      return finding ? [noticeOf(reference, finding, resolved)] : [];
    });
    if (sets !== undefined) earlier.add(sets);
    return notices;
  });
}

function noticeOf(
  reference: { text: string; path: readonly string[] },
  finding: ReferenceFinding,
  resolved: ResolvedText,
): ReferenceNotice {
  const field = resolved.path ?? resolved.field.path;
  const cause =
    reference.path[0] === 'steps'
      ? `in ${field}`
      : `because ${reference.path.join('.')} had no value when ${field} was evaluated`;
  return {
    ...resolved.field.position,
    field,
    reference: reference.text,
    reason: finding.reason,
    class: finding.class,
    always: finding.class === 'defect',
    message: `${reference.text} was left unchanged ${cause}: ${finding.detail}`,
  };
}
