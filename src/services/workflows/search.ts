import type { Engine } from '../../runtime/context/engine.ts';
import { listWorkflows, type WorkflowListing } from '../../runtime/definition/directory.ts';
import type { WorkflowEntry } from '../../runtime/definition/entry.ts';
import type { Host } from '../../runtime/host/host.ts';
import { isObject } from '../../values/json.ts';
import { hasLabels } from '../runs/search-runs.ts';
import { nextRunOf } from '../schedules/schedule.ts';
import { findSuspended } from '../schedules/suspension.ts';

export interface WorkflowQuery {
  readonly page: number;
  readonly perPage: number;
  /** Part of the name, file name or description. */
  readonly name?: string;
  /** With commas between them. */
  readonly labels?: string;
  /** Only those with a schedule that is not suspended. */
  readonly active?: boolean;
  readonly sort?: 'name' | 'nextRun';
  readonly order?: 'asc' | 'desc';
}

export interface ListedWorkflow extends WorkflowEntry {
  readonly suspended: boolean;
  readonly nextRun?: number;
}

export interface WorkflowPage extends Omit<WorkflowListing, 'entries'> {
  readonly workflows: readonly ListedWorkflow[];
  readonly pagination: Record<'totalRecords' | 'currentPage' | 'totalPages' | 'nextPage' | 'prevPage', number>;
}

export async function pageOfWorkflows(engine: Engine, query: WorkflowQuery): Promise<WorkflowPage> {
  const { host } = engine;
  const { entries, ...leftOut } = listWorkflows(host);
  const isSuspended = await findSuspended(engine);
  const found = entries.map((entry) => listed(host, entry, isSuspended)).filter((each) => matches(each, query));
  found.sort((a, b) => compare(a, b, query));
  const { page, perPage } = query;
  const totalPages = Math.max(1, Math.ceil(found.length / perPage));
  return {
    workflows: found.slice((page - 1) * perPage, page * perPage),
    ...leftOut,
    pagination: {
      totalRecords: found.length,
      currentPage: page,
      totalPages,
      nextPage: Math.min(page + 1, totalPages),
      prevPage: Math.max(page - 1, 1),
    },
  };
}

export function listed(host: Host, entry: WorkflowEntry, isSuspended: (fileName: string) => boolean): ListedWorkflow {
  const suspended = isSuspended(entry.fileName);
  return { ...entry, suspended, nextRun: suspended ? undefined : nextRunOf(entry.file?.entry, host) };
}

function matches({ fileName, name, file, suspended }: ListedWorkflow, query: WorkflowQuery): boolean {
  const { description, labels = [], sections } = file?.entry ?? {};
  const starts = isObject(sections?.schedule) ? sections.schedule.start : sections?.schedule;
  if (query.active && (suspended || [starts ?? []].flat().length === 0)) return false;
  const part = query.name?.toLowerCase() ?? '';
  const isNamed = [fileName, name, description].some((text) => text?.toLowerCase().includes(part));
  return isNamed && hasLabels(labels, query.labels?.split(',') ?? []);
}

/** Workflows with no next run come last in either order. */
function compare(a: ListedWorkflow, b: ListedWorkflow, { sort, order }: WorkflowQuery): number {
  const sign = order === 'desc' ? -1 : 1;
  if (sort !== 'nextRun' || a.nextRun === b.nextRun) return sign * a.name.localeCompare(b.name, 'en');
  return a.nextRun && b.nextRun ? sign * (a.nextRun - b.nextRun) : a.nextRun ? -1 : 1;
}

export interface TextMatch {
  readonly lineNumber: number;
  readonly line: string;
}

export interface TextSearch {
  readonly text: string;
  readonly labels: readonly string[];
  /** The last file name of the page before. */
  readonly after?: string;
}

/** The workflows whose files hold the text, in any case, by file name. */
export function* searchTexts(host: Host, search: TextSearch): Generator<[fileName: string, matches: TextMatch[]]> {
  const wanted = search.text.toLowerCase();
  for (const { fileName, text = '', file } of listWorkflows(host).entries) {
    if (fileName <= (search.after ?? '') || !hasLabels(file?.entry.labels ?? [], search.labels)) continue;
    const found = text
      .split(/\r?\n/)
      .flatMap((line, index) => (line.toLowerCase().includes(wanted) ? { lineNumber: index + 1, line } : []));
    if (found.length > 0) yield [fileName, found];
  }
}
