import type { ActionCatalog } from './action-spec.ts';
import type { InferredEdge } from './graph/load-graph.ts';
import { type Notice, noticesOf } from './inspect/notices.ts';
import type { Problem } from './problem.ts';
import { checkBudgets } from './root/budget.ts';
import { type FileLoading, loadDocuments } from './root/documents.ts';
import type { LoadedDocument } from './root/load-document.ts';
import { Abandoned, Report } from './source/report.ts';
import type { WorkflowSource } from './source/workflow-source.ts';
import { loadObjectSchema } from './steps/object-schema.ts';
import type { WorkflowFile } from './workflow.ts';

export type { WorkflowSource } from './source/workflow-source.ts';

export type LoadResult = { readonly file: WorkflowFile } | { readonly problems: readonly Problem[] };

/** What `validate` reports. Only `problems` make the file invalid. */
export interface Inspection {
  /** Present when there are no problems. */
  readonly file?: WorkflowFile;
  readonly problems: readonly Problem[];
  /** Old spellings, and other things that run but deserve a look. */
  readonly warnings: readonly Problem[];
  readonly notices: readonly Notice[];
  readonly inferred: readonly InferredEdge[];
}

export function loadWorkflowFile(source: WorkflowSource, catalog: ActionCatalog): LoadResult {
  const report = new Report();
  const file = fileOf(source, soundDocuments(source, { catalog, report, strict: false }));
  return file ? { file } : { problems: report.problems };
}

export function inspectWorkflowFile(source: WorkflowSource, catalog: ActionCatalog): Inspection {
  const report = new Report();
  const documents = soundDocuments(source, { catalog, report, strict: true });
  const warnings = report.warnings.map(({ field, message }) => ({ ...field.position, field: field.path, message }));
  return {
    file: fileOf(source, documents),
    problems: report.problems,
    warnings: [...new Map(warnings.map((warning) => [JSON.stringify(warning), warning])).values()],
    notices: documents.flatMap(noticesOf),
    inferred: documents.flatMap(({ graph }) => graph.inferred),
  };
}

export function formatInferredEdge({ producer, consumer, field }: InferredEdge): string {
  return `inferred: ${producer} -> ${consumer} (${field})`;
}

/** The file's documents, or none if anything is wrong with it. */
function soundDocuments(source: WorkflowSource, loading: FileLoading): LoadedDocument[] {
  try {
    const documents = loadDocuments(source, loading);
    checkBudgets(documents);
    if (loading.strict) for (const document of documents) checkUncalledSchemas(document);
    return loading.report.failures === 0 ? documents : [];
  } catch (error) {
    if (error instanceof Abandoned) return [];
    throw error;
  }
}

/** A run compiles only the schemas of the custom actions that it calls. */
function checkUncalledSchemas({ loading }: LoadedDocument): void {
  for (const action of loading.customActions.values()) {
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
