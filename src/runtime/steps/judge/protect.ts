import { posix } from 'node:path';
import { compileGlob } from '../../../actions/file/inputs.ts';
import { type CheckOutcome, isBlocking, PROTECT, type ProtectedFiles } from '../../../run/judgement.ts';
import type { StepNode } from '../../../run/node.ts';
import type { Change } from './change.ts';

const NAMED_FILES = 50;

/** A glob counts from the repository's root and from the step's directory, and one that names a directory covers it. */
export function protectedFilesIn({ step }: StepNode, { files, subdirectory }: Change): ProtectedFiles {
  const globs = step.checks?.protect.flatMap((glob) => [compileGlob(glob), compileGlob(`${glob}/**`)]) ?? [];
  const isProtected = (path: string): boolean => globs.some((matches) => matches(path));
  return [...files].filter(
    ([path]) => isProtected(path) || isProtected(posix.relative(`/${subdirectory}`, `/${path}`)),
  );
}

/** Compares the protected files with how this step found them, so that an earlier step or a person may edit them. */
export function checkProtected(node: StepNode, change: Change | undefined): CheckOutcome {
  const base = { kind: 'rule', name: PROTECT, tree: change?.tree } as const;
  if (!change) return { ...base, passed: false, output: 'The directory is no longer a git checkout.' };
  const [before, now] = [new Map(node.checks?.protectedFiles), new Map(protectedFilesIn(node, change))];
  const changed = [...new Set([...before.keys(), ...now.keys()])].filter((path) => before.get(path) !== now.get(path));
  if (changed.length === 0) return { ...base, passed: true };
  const more = changed.length > NAMED_FILES ? [`and ${changed.length - NAMED_FILES} more`] : [];
  const lines = ['These files are protected, and must be put back as they were:', ...changed.slice(0, NAMED_FILES)];
  return { ...base, passed: false, output: [...lines, ...more].join('\n') };
}

/** Whether the step's last judgement found a protected file changed, and no person has accepted that. */
export function breaksProtection({ checks }: StepNode): boolean {
  return (
    checks?.latest?.outcomes.some((each) => each.kind === 'rule' && each.name === PROTECT && isBlocking(each)) ?? false
  );
}
