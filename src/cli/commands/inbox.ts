import { type InboxEntry, listInbox, listLostLogins } from '../../services/runs/inbox.ts';
import type { RunRow } from '../../services/runs/read-runs.ts';
import { repositoryOfRun } from '../../services/runs/read-runs.ts';
import { timeText } from '../../values/time.ts';
import { shortName } from '../../workflow/full-name.ts';
import type { Invocation } from '../invocation.ts';
import { columns, shortened } from '../print/columns.ts';
import { print, printError, printJson } from '../print/output.ts';
import { namesInList, withRepositories } from '../print/repositories.ts';
import { oneLine } from '../print/safe-text.ts';
import { roughDuration } from '../print/words.ts';

const HEADER = ['WAITING', 'RUN', 'STEP', 'KIND', 'ROUND', 'PROMPT'];

export async function inbox(call: Invocation): Promise<void> {
  const engine = await call.openToRead();
  const [entries, logins] = [await listInbox(engine), await listLostLogins(engine)];
  const runs = [...logins, ...entries.map(({ root }) => root)];
  const nameOf = namesInList(runs);
  const rows = [
    ...logins.map((run) => loginCells(run, nameOf(run))),
    ...entries.map((each) => asCells(each, nameOf(each.root))),
  ];
  if (call.flags.has('json'))
    printJson([
      ...entries.map((each) => asJson(each, nameOf(each.root))),
      ...logins.map((run) => loginJson(run, nameOf(run))),
    ]);
  else if (rows.length === 0) printError('Nothing waits for a person.');
  else print(columns(withRepositories(withTitles([HEADER, ...rows], runs), runs)));
}

function withTitles(table: readonly string[][], runs: readonly RunRow[]): readonly string[][] {
  if (!runs.some(({ title }) => title)) return table;
  const titles = ['TITLE', ...runs.map(({ title = '' }) => shortened(title, 60))];
  return table.map((cells, index) => [...cells, titles[index] ?? '']);
}

function asCells({ task, run, root }: InboxEntry, name: string): string[] {
  return [
    roughDuration(Date.now() - task.openedAt),
    `${name}:${root.id}`,
    run.key === root.key ? task.step : `${task.step} (in ${shortName(run.name)})`,
    task.kind,
    String(task.round),
    shortened(oneLine(task.prompt).trim(), 60),
  ];
}

function asJson({ task, run, root }: InboxEntry, name: string): object {
  const { kind, step, prompt, round, iteration, canPushBack, openedAt, expiresAt } = task;
  return {
    name,
    id: root.id,
    repository: repositoryOfRun(root),
    title: root.title,
    child: run.key === root.key ? undefined : { name: shortName(run.name), id: run.id },
    kind,
    step,
    prompt,
    round,
    iteration,
    canPushBack,
    openedAt: timeText(openedAt),
    expiresAt: expiresAt && timeText(expiresAt),
  };
}

function loginCells({ id, endedAt, lostLogin }: RunRow, name: string): string[] {
  const waited = endedAt === undefined ? '' : roughDuration(Date.now() - endedAt);
  return [waited, `${name}:${id}`, '', 'login', '', `${lostLogin}; log in, and then retry the run`];
}

function loginJson(run: RunRow, name: string): object {
  const { id, title, endedAt, lostLogin } = run;
  return {
    name,
    id,
    repository: repositoryOfRun(run),
    title,
    kind: 'login',
    prompt: lostLogin,
    openedAt: endedAt && timeText(endedAt),
  };
}
