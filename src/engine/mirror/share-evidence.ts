import type { Evidence, EvidenceTree } from '../../run/evidence.ts';
import type { Round } from '../../run/node.ts';
import type { StoredFile } from '../../store/files.ts';
import { messageOf } from '../../values/failure.ts';
import { withheldText } from './limits.ts';
import type { PushSetting } from './push.ts';
import { shareTree } from './share-tree.ts';

/** Makes a round's trees ready to be pushed, and adds what cannot be to its problems. */
export async function packEvidence(
  setting: PushSetting,
  evidence: Evidence,
  rounds: readonly Pick<Round, 'evidence'>[],
  signal: AbortSignal,
): Promise<Evidence> {
  const problems: string[] = [];
  const trees: EvidenceTree[] = [];
  for (const at of evidence.trees) {
    const isSame = ({ checkout }: EvidenceTree): boolean => checkout === at.checkout;
    const earlier = rounds.flatMap((round) => round.evidence.trees.filter(isSame));
    try {
      const said = await shareTree(setting, at, earlier, signal);
      problems.push(...said.values());
      trees.push({ ...at, withheld: said.size > 0 ? [...said.keys()] : undefined });
    } catch (error) {
      problems.push(withheldText(`the change in ${at.checkout}`, messageOf(error)));
      trees.push(at);
    }
  }
  return withProblems({ ...evidence, trees }, problems);
}

/** The evidence as every machine can show it: the journal never refers to a copy that the store lacks. */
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
