import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { DoFields } from '../../../src/api/schemas/do.ts';
import type { Diagnoses, InitialisedView } from '../../../src/api/schemas/setup.ts';
import { send } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import { Badge } from '../components/Badge.tsx';
import { Button } from '../components/Button.tsx';
import { Notice } from '../components/States.tsx';

const TONES = { ok: 'success', warning: 'warning', problem: 'danger' } as const;

/** `reprise doctor` and `reprise init`, for the repository and the options that the form has. */
export function RepositorySetup({ fields, onWritten }: { fields: DoFields; onWritten: () => void }): ReactNode {
  const [skill, setSkill] = useState(false);
  const doctor = useMutation({
    mutationFn: () => send<Diagnoses>('POST', '/doctor', { repository: fields.repository }),
  });
  const init = useAction(() => send<InitialisedView>('POST', '/init', { ...fields, skill }));
  const error = doctor.error ?? init.error;
  return (
    <details>
      <summary>Set up this repository</summary>
      <div className="stack">
        <div className="row wrap">
          <Button busy={doctor.isPending} onClick={() => doctor.mutate()}>
            Check what it needs
          </Button>
          <Button busy={init.isPending} onClick={() => init.mutate(undefined, { onSuccess: onWritten })}>
            Write its workflow
          </Button>
        </div>
        <label className="row">
          <input type="checkbox" checked={skill} onChange={({ target }) => setSkill(target.checked)} />
          Also write a guide for coding agents
        </label>
        {error && <Notice tone="danger">{error.message}</Notice>}
        <div className="stack small verbatim" role="status">
          {doctor.data?.checks.map(({ name, status, message }) => (
            <p key={name}>
              <Badge tone={TONES[status]}>{status}</Badge> <strong>{name}</strong> {message}
            </p>
          ))}
          {init.data?.files.map(({ path, isWritten }) => (
            <p key={path}>{isWritten ? `Wrote ${path}` : `Kept ${path}, which was there already`}</p>
          ))}
          {init.data?.notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </div>
      </div>
    </details>
  );
}
