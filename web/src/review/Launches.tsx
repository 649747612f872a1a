import type { ReactNode } from 'react';
import type { RoundLaunches } from '../../../src/run/launch-reports.ts';
import { CodeBlock, Fold } from '../components/Fold.tsx';
import { Notice } from '../components/States.tsx';
import { counted } from '../format/numbers.ts';

/** The hosts that the sandbox refused on the way to a round, and the commands that its agents ran. */
export function Launches({ round }: { round: RoundLaunches }): ReactNode {
  const { commands, unlistedCommands, refusedHosts } = round;
  return (
    <>
      {refusedHosts.length > 0 && (
        <Notice tone="warning">
          <strong>The sandbox refused:</strong>
          {refusedHosts.map(({ step, host, allow }) => (
            <div key={`${step} ${host}`} className="verbatim">
              <code>{host}</code> to {step}. Allow it with <code>{allow}</code>
            </div>
          ))}
        </Notice>
      )}
      {commands.length > 0 && (
        <Fold summary={`${counted(commands.length + unlistedCommands, 'command')} run by agents`}>
          <CodeBlock>
            {commands.map(({ step, command }) => `${step}: ${command}\n`).join('')}
            {unlistedCommands > 0 && `and ${unlistedCommands} more`}
          </CodeBlock>
        </Fold>
      )}
    </>
  );
}
