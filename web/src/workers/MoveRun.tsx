import { type ReactNode, useState } from 'react';
import type { StrandedRun, Worker } from '../../../src/api/schemas/workers.ts';
import { send } from '../api/client.ts';
import { runPath } from '../api/paths.ts';
import { useCan } from '../api/session.ts';
import { Button } from '../components/Button.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Labelled } from '../notifications/Labelled.tsx';

/** Lets a run go on without the filesystem that it waits for. */
export function MoveRun({ run, workers }: { run: StrandedRun; workers: readonly Worker[] }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const [to, setTo] = useState('');
  if (!useCan('run') || run.filesystem === undefined) return null;
  const move = (): Promise<unknown> =>
    send('POST', `${runPath(run.root ?? run)}/move`, { from: run.filesystem, to: to || undefined });
  return (
    <>
      <Button onClick={() => setAsking(true)}>Move</Button>
      {isAsking && (
        <Confirm title="Go on without its files?" verb="Move run" danger act={move} onClose={() => setAsking(false)}>
          <p>
            Nothing is copied from <code>{run.filesystem}</code>. If the run needs its checkout, bring that across
            first.
          </p>
          <Labelled label="Worker">
            {(control) => (
              <select {...control} value={to} onChange={({ target }) => setTo(target.value)}>
                <option value="">Any that may take it</option>
                {[...new Set(workers.map(({ id }) => id))].map((id) => (
                  <option key={id}>{id}</option>
                ))}
              </select>
            )}
          </Labelled>
        </Confirm>
      )}
    </>
  );
}
