import { WORKSPACE } from '../../../../src/run/workspace.ts';
import type { ReviewFile } from '../../../../src/services/review/change.ts';

export interface Group {
  readonly key: string;
  readonly title: string;
  readonly files: readonly ReviewFile[];
  /** A patch beside recorded code repeats it, so it stays out of the way until it is asked for. */
  readonly isRepeat: boolean;
}

/** The code, the listed files, the edits from before the agent, and then any listed patch that repeats the code. */
export function groupsOf(files: readonly ReviewFile[], hasCode: boolean): Group[] {
  const bySource = new Map<string, ReviewFile[]>();
  for (const file of files) {
    const key = `${file.origin}:${file.source}`;
    if (!bySource.get(key)?.push(file)) bySource.set(key, [file]);
  }
  const checkouts = [...bySource.keys()].filter((key) => key.startsWith('tree:')).length;
  const groups = [...bySource].map(([key, own]): Group => {
    const { origin = 'tree', source = '' } = own[0] ?? {};
    const title = {
      artifact: 'Listed files',
      patch: source,
      tree: checkouts === 1 || source === WORKSPACE ? 'Code' : source,
      earlier: `Already there before the agent${checkouts > 1 ? `: ${source}` : ''}`,
    }[origin];
    if (origin === 'tree' || origin === 'earlier') own.sort(byFolder);
    return { key, title, files: own, isRepeat: origin === 'patch' && hasCode };
  });
  return groups.sort((a, b) => Number(a.isRepeat) - Number(b.isRepeat));
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

/** The files of one folder stay together, and those at the top, mostly settings and lock files, come last. */
function byFolder(a: ReviewFile, b: ReviewFile): number {
  const [one, other] = [folderOf(a.path), folderOf(b.path)];
  return Number(one === '') - Number(other === '') || one.localeCompare(other) || a.path.localeCompare(b.path);
}
