import { isObject } from '../../values/json.ts';
import type { ActionCatalog } from '../action-spec.ts';
import { checkWorkflowName } from '../names.ts';
import { isEmpty } from '../shapes/check-shape.ts';
import { rootKeysFor } from '../shapes/root.ts';
import type { Field } from '../source/field.ts';
import { readDocuments } from '../source/read-documents.ts';
import type { LoadReport } from '../source/report.ts';
import { stemOf, type WorkflowSource } from '../source/workflow-source.ts';
import { baseConfigs, checkRoot } from './base-config.ts';
import { type LoadedDocument, loadDocument } from './load-document.ts';

export interface LoadOptions {
  readonly catalog: ActionCatalog;
  readonly report: LoadReport;
  /** `validate` refuses some documents that would run: empty ones, and those without a list of steps. */
  readonly strict: boolean;
}

/** Loads every document of a file. The first is its entry point. */
export function loadDocuments(source: WorkflowSource, { catalog, report, strict }: LoadOptions): LoadedDocument[] {
  const fields = readDocuments(source.path, source.text, report);
  const documents = fields.flatMap((field, index) => {
    const label = index === 0 ? 'entrypoint document' : `document ${index + 1}`;
    const isBlank = isEmpty(field.value ?? null);
    if (isBlank ? strict : !isObject(field.value)) field.error(`${label} must not be empty, and must be a mapping`);
    if (isBlank || !isObject(field.value)) return [];
    if (field.has('cases') && !field.has('steps')) {
      field
        .at('cases')
        .unsupported('test files', "this is a file of cases for Dagu's test command, which is unsupported");
      return [];
    }
    if (strict) checkSteps(field, label);
    return [{ field, label }];
  });
  if (documents.length === 0 && report.failures === 0) {
    const message = 'yaml stream must contain at least one DAG document';
    report.addUnreadable({ file: source.path, line: 1, column: 1, field: '', message });
  }
  const [entry] = documents;
  if (!entry) return [];
  const keys = rootKeysFor(catalog);
  const baseOf = baseConfigs(source, keys, entry.field);
  const names = new Set<string>();
  return documents.map(({ field, label }, index) => {
    const own = checkRoot(field, keys);
    const name = index === 0 ? entryName(field, source) : childName(field, label);
    if (name !== '' && names.has(name)) {
      field.at('name').error(`duplicate DAG name: DAG document name "${name}" must be unique`);
    }
    names.add(name);
    // A child run does not get the default directory of its caller.
    const ownSource = index === 0 ? source : { ...source, defaultWorkingDir: undefined };
    return loadDocument({ name, field, own, base: baseOf(own) }, ownSource, catalog);
  });
}

function checkSteps(document: Field, label: string): void {
  const { value } = document.at('steps');
  if (value === undefined) document.error(`${label} must define steps`);
  else if (!Array.isArray(value) || value.length === 0) {
    document.at('steps').error(`${label} steps must be a non-empty sequence`);
  }
}

function entryName(document: Field, source: WorkflowSource): string {
  const written = source.name || document.trimmed('name');
  const name = written ?? stemOf(source.path);
  const fault = checkWorkflowName(name);
  const advice = written ? '' : "; it is the file's name, so rename the file or set name";
  if (fault) document.at('name').error(`${fault}: "${name}"${advice}`);
  return name;
}

function childName(document: Field, label: string): string {
  const name = document.trimmed('name') ?? '';
  const { value } = document.at('name');
  if (value === undefined) document.error(`${label} must define name: a child workflow must have a name`);
  else if (name !== '') {
    const fault = checkWorkflowName(name);
    if (fault) document.at('name').error(`${fault}: "${name}"`);
  } else document.at('name').error('name must be a non-empty string');
  return name;
}
