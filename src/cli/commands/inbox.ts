import { type InboxEntry, listInbox, listLostLogins } from '../../services/runs/inbox.ts';
import type { RunRow } from '../../services/runs/read-runs.ts';
import { timeText } from '../../values/time.ts';
import type { Invocation } from '../invocation.ts';
import { columns, shortened } from '../print/columns.ts';
import { print, printError, printJson } from '../print/output.ts';
import { oneLine } from '../print/safe-text.ts';
import { roughDuration } from '../print/words.ts';

const HEADER = ['WAITING', 'RUN', 'STEP', 'KIND', 'ROUND', 'PROMPT'];

export async function inbox(call: Invocation): Promise<void> {
  const engine = await call.openEngine();
  const [entries, logins] = [await listInbox(engine), await listLostLogins(engine)];
  const rows = [...logins.map(loginCells), ...entries.map(asCells)];
  if (call.flags.has('json')) printJson([...entries.map(asJson), ...logins.map(loginJson)]);
  else if (rows.length === 0) printError('Nothing waits for a person.');
  else print(columns(withTitles([HEADER, ...rows], [...logins, ...entries.map(({ root }) => root)])));
}

function withTitles(table: readonly string[][], runs: readonly RunRow[]): readonly string[][] {
  if (!runs.some(({ title }) => title)) return table;
  const titles = ['TITLE', ...runs.map(({ title = '' }) => shortened(title, 60))];
  return table.map((cells, index) => [...cells, titles[index] ?? '']);
}

function asCells({ task, run, root }: InboxEntry): string[] {
  return [
    roughDuration(Date.now() - task.openedAt),
    `${root.name}:${root.id}`,
    run.key === root.key ? task.step : `${task.step} (in ${run.name})`,
    task.kind,
    String(task.round),
    shortened(oneLine(task.prompt).trim(), 60),
  ];
}

function asJson({ task, run, root }: InboxEntry): object {
  const { kind, step, prompt, round, iteration, canPushBack, openedAt, expiresAt } = task;
  return {
    name: root.name,
    id: root.id,
    title: root.title,
    child: run.key === root.key ? undefined : { name: run.name, id: run.id },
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

function loginCells({ name, id, endedAt, lostLogin }: RunRow): string[] {
  const waited = endedAt === undefined ? '' : roughDuration(Date.now() - endedAt);
  return [waited, `${name}:${id}`, '', 'login', '', `${lostLogin}; log in, and then retry the run`];
}

function loginJson({ name, id, title, endedAt, lostLogin }: RunRow): object {
  return { name, id, title, kind: 'login', prompt: lostLogin, openedAt: endedAt && timeText(endedAt) };
}
