import { awaitingChoice } from '../../run/best-of.ts';
import { checkedAmong, whyStuck } from '../../run/checks.ts';
import type { EventOf } from '../../run/events.ts';
import { treesOf } from '../../run/evidence.ts';
import { baselinePrompt, failuresToAskAbout } from '../../run/red-baseline.ts';
import { WORKSPACE } from '../../run/workspace.ts';
import { normaliseArtifactPath } from '../../values/artifact-path.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { AS_PROMPT, resolveText } from '../../values/resolve.ts';
import { upstreamOf } from '../context/owned-run.ts';
import type { Work } from '../context/work.ts';
import { evidenceSecrets } from './evidence-secrets.ts';
import { stepExecutionContext } from './execution-context.ts';
import { withWorkspace } from './workspace/review.ts';

type Opening = Pick<EventOf<'round.opened'>, 'prompt' | 'artifacts' | 'evidence' | 'checks' | 'candidates'>;

/** Records the prompt and the evidence, so that neither can change while a person reviews them. */
export async function openRound(work: Work): Promise<Opening> {
  const { state, node, signal } = work;
  const failures = failuresToAskAbout(node);
  if (failures.length > 0) {
    const checks = [{ outcomes: failures, ...node.checks?.baseline, node: node.id }];
    return { prompt: baselinePrompt(failures), artifacts: [], checks, evidence: { files: [], trees: [] } };
  }
  const { prompt, artifacts } = await question(work);
  const reviewed = [node, ...upstreamOf(state).before(node)];
  const contest = awaitingChoice(node);
  const hasChecks = !contest && checkedAmong(reviewed).length > 0;
  const checks = hasChecks ? await (await import('./judge/judge-round.ts')).judgeForRound(work, reviewed) : undefined;
  const worked = reviewed.flatMap(({ agentDirs }) => [...(agentDirs ?? [])]);
  const { evidenceDir: dir, artifactsDir } = state.origin.places;
  const request = {
    dir,
    artifactsDir,
    dataDir: work.run.engine.host.settings.paths.data,
    paths: artifacts,
    checkouts: [...new Set(worked)].filter((dir) => dir !== WORKSPACE),
    secrets: evidenceSecrets(work.run),
    earlier: treesOf(node.rounds),
    signal,
  };
  const shared = new Set(reviewed.flatMap(({ sharedCheckouts }) => [...(sharedCheckouts ?? [])]));
  const trees = [...(state.sharedTrees?.values() ?? [])].filter(({ checkout }) => shared.has(checkout));
  const { cluster } = work.run.engine;
  const { recordEvidence } = await work.run.engine.workspace();
  const evidence = await (cluster && trees.length > 0
    ? work.driver.withStoreRetry(() => cluster.gatherEvidence(work.run, request, trees))
    : recordEvidence(request));
  const opening = { prompt, artifacts, checks, evidence: await withWorkspace(work, request, evidence) };
  if (!contest) return opening;
  const { offerCandidates } = await import('./best-of/offer.ts');
  return { ...opening, candidates: await offerCandidates(work, contest, request) };
}

async function question(work: Work): Promise<Omit<Opening, 'evidence'>> {
  const { step, chosen } = work.node;
  if (step.body.kind !== 'task') {
    const shown = [step.stdout.artifact, step.stderr.artifact].filter((path) => path !== undefined);
    const stuck = whyStuck(work.node);
    const prompt = [stuck && `Stuck: ${stuck}`, step.approval?.prompt].filter(Boolean).join('\n\n');
    return { prompt, artifacts: await resolvePaths(work, shown) };
  }
  try {
    const { scope } = await stepExecutionContext(work);
    const prompt = chosen?.prompt ?? (await resolveText(step.body.prompt, scope, AS_PROMPT));
    return { prompt, artifacts: await resolvePaths(work, step.body.artifacts) };
  } catch (error) {
    throw new Failure(`failed to evaluate human task prompt or artifacts: ${messageOf(error)}`);
  }
}

async function resolvePaths(work: Work, written: readonly string[]): Promise<string[]> {
  const { scope } = await stepExecutionContext(work);
  const paths = await Promise.all(written.map((path) => resolveText(path, scope)));
  return [...new Set(paths.map(normaliseArtifactPath))];
}
