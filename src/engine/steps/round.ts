import type { EventOf } from '../../run/events.ts';
import { normaliseArtifactPath } from '../../values/artifact-path.ts';
import { Failure, messageOf } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import { upstreamOf } from '../drive/owned-run.ts';
import { recordEvidence } from '../evidence/record-evidence.ts';
import { stepPlace } from './place.ts';
import type { Work } from './work.ts';

type Opening = Pick<EventOf<'round.opened'>, 'prompt' | 'artifacts' | 'evidence'>;

/** Fixes what a person is asked and what they are shown, so that nothing can change it under their eyes. */
export async function openRound(work: Work): Promise<Opening> {
  const { prompt, artifacts } = await question(work);
  const { state, node, signal } = work;
  const reviewed = [node, ...upstreamOf(state).before(node)];
  const worked = reviewed.flatMap(({ agentDirs }) => [...(agentDirs ?? [])]);
  const { evidenceDir: dir, artifactsDir } = state.origin.places;
  const request = { dir, artifactsDir, paths: artifacts, checkouts: [...new Set(worked)], signal };
  const shared = new Set(reviewed.flatMap(({ sharedCheckouts }) => [...(sharedCheckouts ?? [])]));
  const trees = [...(state.sharedTrees?.values() ?? [])].filter(({ checkout }) => shared.has(checkout));
  if (trees.length === 0) return { prompt, artifacts, evidence: await recordEvidence(request) };
  const { gatherEvidence } = await import('../mirror/gather-evidence.ts');
  return { prompt, artifacts, evidence: await work.driver.patiently(() => gatherEvidence(work.run, request, trees)) };
}

async function question(work: Work): Promise<Omit<Opening, 'evidence'>> {
  const { step, chosen } = work.node;
  if (step.body.kind !== 'task') {
    const shown = [step.stdout.artifact, step.stderr.artifact].filter((path) => path !== undefined);
    return { prompt: step.approval?.prompt ?? '', artifacts: await resolvePaths(work, shown) };
  }
  try {
    const { scope } = await stepPlace(work);
    const prompt = chosen?.prompt ?? (await resolveText(step.body.prompt, scope, { emptyParams: true }));
    return { prompt, artifacts: await resolvePaths(work, step.body.artifacts) };
  } catch (error) {
    throw new Failure(`failed to evaluate human task prompt or artifacts: ${messageOf(error)}`);
  }
}

async function resolvePaths(work: Work, written: readonly string[]): Promise<string[]> {
  const { scope } = await stepPlace(work);
  const paths = await Promise.all(written.map((path) => resolveText(path, scope)));
  return [...new Set(paths.map(normaliseArtifactPath))];
}
