import { openForge } from '../../forge/open-forge.ts';
import { readPullRequest } from '../../forge/read-pull-request.ts';
import { ForgeUnavailable } from '../../forge/rest.ts';
import { endedOutages, isResting, nextOutageEnd, pullRequestWait } from '../../run/agent-waits.ts';
import { nextDeadline } from '../../run/deadlines.ts';
import { fingerprintOf, nextPollAt } from '../../run/pull-request-feedback.ts';
import type { RunState } from '../../run/state.ts';
import type { RunRow } from '../../store/store.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { isUrl } from '../../workspace/private/repository.ts';
import { logMessage } from '../context/background-task.ts';
import type { Engine } from '../context/engine.ts';
import { openLineage, readRun, retryOnConflict, stageResume } from '../journal/find-run.ts';
import { commitAndLog } from '../journal/run-log.ts';

/**
 * Reads the pull request of a resting run whose time has come, and queues the run if there is news. Otherwise only the
 * time in the run's row moves: its journal and its workspace are left alone.
 */
export async function pollPullRequest(engine: Engine, row: RunRow): Promise<void> {
  const { store, clock } = engine;
  if (row.resumesAt === undefined || row.resumesAt > clock.now()) return;
  const state = await readRun(engine, row);
  const watched = pullRequestWait(state);
  if (!watched) return;
  const postpone = async (from: RunRow, pollAt: number): Promise<RunRow | undefined> => {
    const resumesAt = Math.min(pollAt, nextOutageEnd(state));
    const times = { resumesAt, dueAt: Math.min(resumesAt, nextDeadline(state)) };
    return (await store.runTimes.reschedule(from, times)) ? { ...from, ...times } : undefined;
  };
  // Moving the time first keeps other processes from polling too.
  const pollAt = nextPollAt(watched.since, clock.now());
  const claimed = await postpone(row, pollAt);
  if (!claimed) return;
  const hasNews = await readFingerprint(engine, state).then(
    (fingerprint) => fingerprint !== watched.fingerprint,
    async (error) => {
      // The step meets any other fault too, and reports it where a person looks.
      if (!(error instanceof ForgeUnavailable)) return true;
      logMessage(engine, 'warn', error.message, runLabel(row));
      if (error.retryAt > pollAt) await postpone(claimed, error.retryAt);
      return false;
    },
  );
  if (hasNews || nextOutageEnd(state) <= clock.now()) await resume(engine, row.key, hasNews);
}

async function readFingerprint({ host }: Engine, { workspace }: RunState): Promise<string | undefined> {
  if (!workspace?.pullRequest) return undefined;
  const { repo, pullRequest } = workspace;
  const forge = await openForge({
    cwd: isUrl(repo) ? '/' : repo,
    remote: pullRequest.remote,
    variables: host.variables,
  });
  return fingerprintOf(pullRequest, await readPullRequest(forge, pullRequest));
}

function resume(engine: Engine, key: string, hasNews: boolean): Promise<void> {
  return retryOnConflict(async () => {
    const lineage = await openLineage(engine, key);
    const [journal] = lineage;
    const ended = isResting(journal.state) ? endedOutages(journal.state, engine.clock.now(), hasNews) : [];
    if (ended.length === 0) return;
    for (const fact of ended) journal.stage(fact);
    stageResume(lineage, true);
    await commitAndLog(...lineage);
  });
}
