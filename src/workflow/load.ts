import type { ActionCatalog } from './action-spec.ts';
import { checkChildTasks, type FindWorkflow } from './inspect/child-tasks.ts';
import { noticesOf, type ReferenceNotice } from './inspect/notices.ts';
import { warnOfUnexpandedText } from './inspect/unexpanded-text.ts';
import { warnOfUnusedKeys, warnOfUnusedLlmKeys } from './inspect/unused-keys.ts';
import type { Problem } from './problem.ts';
import { checkBudgets } from './root/budget.ts';
import { type LoadOptions, loadDocuments } from './root/documents.ts';
import { checkEnvExpansion } from './root/env-expansion.ts';
import type { LoadedDocument } from './root/load-document.ts';
import { LoadAborted, LoadReport, type Warning } from './source/report.ts';
import type { WorkflowSource } from './source/workflow-source.ts';
import type { InferredEdge } from './steps/graph/load-graph.ts';
import { loadObjectSchema } from './steps/user-schemas.ts';
import type { WorkflowFile } from './workflow.ts';

export type { WorkflowSource } from './source/workflow-source.ts';

type LoadResult = { readonly file: WorkflowFile } | { readonly problems: readonly Problem[] };

export type Warn = (warning: Problem) => void;

/** What `validate` reports. Only `problems` make the file invalid. */
export interface Inspection {
  /** Present when there are no problems. */
  readonly file?: WorkflowFile;
  readonly problems: readonly Problem[];
  /** Deprecated syntax, and other things that run but are probably mistakes. */
  readonly warnings: readonly Problem[];
  readonly notices: readonly ReferenceNotice[];
  readonly inferred: readonly InferredEdge[];
}

/** Loads a file to run it. `warn` gets the same warnings as `validate`, except those about deprecated syntax. */
export function loadWorkflowFile(source: WorkflowSource, catalog: ActionCatalog, warn?: Warn): LoadResult {
  const report = new LoadReport(source.isStored);
  const documents = validDocuments(source, { catalog, report, strict: false });
  const file = fileOf(source, documents);
  if (file && warn) {
    warnOfMistakes(documents);
    for (const warning of distinct(report.warnings.filter(({ kind }) => kind !== 'old-spelling'))) warn(warning);
    for (const notice of documents.flatMap(noticesOf)) if (notice.always) warn(notice);
  }
  return file ? { file } : { problems: report.problems };
}

export function inspectWorkflowFile(source: WorkflowSource, catalog: ActionCatalog, find?: FindWorkflow): Inspection {
  const report = new LoadReport();
  const documents = validDocuments(source, { catalog, report, strict: true });
  warnOfMistakes(documents);
  checkChildTasks(documents, find);
  return {
    file: report.failures === 0 ? fileOf(source, documents) : undefined,
    problems: report.problems,
    warnings: distinct(report.warnings),
    notices: documents.flatMap(noticesOf),
    inferred: documents.flatMap(({ graph }) => graph.inferred),
  };
}

export function formatInferredEdge({ producer, consumer, field }: InferredEdge): string {
  return `inferred: ${producer} -> ${consumer} (${field})`;
}

/** Removes repeats: a warning in `defaults` or a base config is raised once for each step or document that uses it. */
function distinct(warnings: readonly Warning[]): Problem[] {
  const problems = warnings.map(({ field, message }) => ({ ...field.position, field: field.path, message }));
  return [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()];
}

function warnOfMistakes(documents: readonly LoadedDocument[]): void {
  for (const [index, document] of documents.entries()) {
    warnOfUnexpandedText(document);
    warnOfUnusedKeys(document, index > 0);
    warnOfUnusedLlmKeys(document);
  }
}

/** The file's documents, or none if anything is wrong with it. */
function validDocuments(source: WorkflowSource, context: LoadOptions): LoadedDocument[] {
  try {
    const documents = loadDocuments(source, context);
    checkBudgets(documents);
    for (const document of documents) checkEnvExpansion(document);
    if (context.strict) for (const document of documents) checkUncalledSchemas(document);
    return context.report.failures === 0 ? documents : [];
  } catch (error) {
    if (error instanceof LoadAborted) return [];
    throw error;
  }
}

/** For `validate`: a run compiles only the schemas of the custom actions that it calls, so check the others too. */
function checkUncalledSchemas({ context }: LoadedDocument): void {
  for (const action of context.customActions.values()) {
    for (const key of ['input_schema', 'output_schema']) {
      const schema = action?.definition.get(key);
      if (schema) loadObjectSchema(schema, key);
    }
  }
}

function fileOf({ path }: WorkflowSource, documents: readonly LoadedDocument[]): WorkflowFile | undefined {
  const [entry, ...children] = documents.map(({ workflow }) => workflow);
  return entry && { path, entry, children: new Map(children.map((child) => [child.name, child])) };
}
