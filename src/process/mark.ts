import { processTable } from './process-table.ts';

/**
 * Every process of a step carries its mark in this variable, after those of any steps that it runs inside. It is how
 * a stop finds a process that left its group, and how a decision is known to come from a step.
 */
export const MARK_VARIABLE = '_REPRISE_STEP';

export interface StepMark {
  readonly role: 'agent' | 'wait-handler' | 'step';
  readonly rootKey: string;
  readonly runKey: string;
  readonly operation: number;
  /** A run that goes on in a backup and in its own home has the same operations in both, at other times. */
  readonly startedAt: number;
}

export type FoundMark = Pick<StepMark, 'role' | 'rootKey'>;

export function markText({ role, rootKey, runKey, operation, startedAt }: StepMark): string {
  return `<${role}:${rootKey}:${runKey}:${operation}:${startedAt}>`;
}

/** The marks on this process and on its ancestors, so that clearing the environment hides nothing. */
export function marksAround(own: string | undefined, table = processTable): FoundMark[] {
  return [...marksIn(own ?? ''), ...marksFrom(table.ownPid, table)];
}

/** The marks on another process and on its ancestors. */
export function marksFrom(pid: number, table = processTable): FoundMark[] {
  let texts = '';
  for (let entry = table.entry(pid); entry && entry.pid > 1; entry = table.entry(entry.parent)) {
    const variables = table.environment(entry.pid).split('\0');
    texts += variables.find((variable) => variable.startsWith(`${MARK_VARIABLE}=`)) ?? '';
  }
  return marksIn(texts);
}

function marksIn(text: string): FoundMark[] {
  return [...text.matchAll(/<(agent|wait-handler|step):(\w+):/g)].map(([, role, rootKey = '']) => ({
    role: role as StepMark['role'],
    rootKey,
  }));
}
