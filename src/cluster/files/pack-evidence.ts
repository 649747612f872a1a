import type { Evidence, EvidenceTree } from '../../run/evidence.ts';
import type { StoredFile } from '../../store/files.ts';
import { messageOf } from '../../values/failure.ts';
import { packTrees, type SharingRules } from '../../workspace/storage/pack-trees.ts';
import { HOLDS_SECRET, overLimit, withheldText } from './limits.ts';
import type { PushOptions } from './push.ts';

/** Packs a round's trees for pushing. What cannot be shared is added to the evidence's problems. */
export async function packEvidence(
  { run, limits, secrets }: PushOptions,
  evidence: Evidence,
  earlierTrees: readonly Partial<EvidenceTree>[],
  signal: AbortSignal,
): Promise<Evidence> {
  const reasons = {
    large: overLimit(limits, 'file'),
    secret: HOLDS_SECRET,
    either: 'it holds a secret or is too large',
  };
  const explain: SharingRules['explain'] = (what, reason) => withheldText(what, reasons[reason]);
  const rules = { maxFileBytes: limits.fileBytes, secrets, explain };
  const problems: string[] = [];
  const trees: EvidenceTree[] = [];
  for (const at of evidence.trees) {
    const earlier = earlierTrees.filter(({ checkout }) => checkout === at.checkout);
    try {
      const withheld = await packTrees(run.places.evidenceDir, rules, at, earlier, signal);
      problems.push(...[...withheld.values()].filter((problem) => problem !== undefined));
      trees.push({ ...at, withheld: withheld.size > 0 ? [...withheld.keys()] : undefined });
    } catch (error) {
      problems.push(withheldText(`the change in ${at.checkout}`, messageOf(error)));
      trees.push(at);
    }
  }
  return withProblems({ ...evidence, trees }, problems);
}

/** Replaces each copy that the store refused with a problem, so that the journal names no file that the store lacks. */
export function asStored(evidence: Evidence, stored: ReadonlyMap<string, StoredFile>): Evidence {
  const problems = new Set<string>();
  const files = evidence.files.map((file) => {
    const problem = file.blob && stored.get(`files/${file.blob}`)?.problem;
    if (!problem) return file;
    problems.add(withheldText(file.path, problem));
    return { path: file.path, problem: withheldText('it', problem) };
  });
  for (const { path, problem } of evidence.trees.length > 0 ? stored.values() : []) {
    if (problem && path.startsWith('trees/')) problems.add(withheldText('part of the change', problem));
  }
  return withProblems({ ...evidence, files }, [...problems]);
}

function withProblems(evidence: Evidence, more: readonly string[]): Evidence {
  return more.length > 0 ? { ...evidence, problems: [...(evidence.problems ?? []), ...more] } : evidence;
}
