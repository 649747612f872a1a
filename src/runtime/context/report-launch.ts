import type { LaunchResult } from '../../process/launch.ts';
import type { Work } from './work.ts';

/** Records the commands that a launch ran and the hosts that it was refused, for any review in this run or above. */
export function reportLaunch(work: Work, launch: string, { agent, refusedHosts }: LaunchResult): void {
  const commands = agent?.commands;
  if (!commands && !refusedHosts) return;
  let step = '';
  for (let at: Work | undefined = work; at; at = at.run.caller?.work) {
    const { node, number: operation } = at.operation;
    step = [node?.id ?? 'workspace', step].filter(Boolean).join('/');
    // Not awaited, so that it shares a commit with the launch's result, which also meets any failure of the store.
    at.driver.record([{ type: 'launch.reported', launch, operation, step, commands, refusedHosts }]).catch(() => {});
  }
}
