import { type ReactNode, useState } from 'react';
import type { RunDetails } from '../../../src/http/schemas/runs.ts';
import { describeSpend } from '../../../src/run/spend-text.ts';
import { send } from '../api/client.ts';
import { Confirm } from '../components/Confirm.tsx';
import { answerOf, type FormSchema, type FormValues } from '../components/form-values.ts';
import { SchemaForm } from '../components/SchemaForm.tsx';

function budgetForm({ budget = {}, usage }: RunDetails): FormSchema {
  const description = `For the whole run, which has used ${usage ? describeSpend(usage) : 'nothing'}.`;
  const { tokens, usd } = budget;
  return {
    properties: {
      ...(tokens && { tokens: { type: 'integer', title: 'Budget in tokens', default: tokens, description } }),
      ...(usd && { usd: { type: 'number', title: 'Budget in dollars', default: usd, description } }),
    },
    required: Object.keys(budget),
  };
}

/** Asks before a retry, and lets a run that has a budget be given a higher one. */
export function RetryRun({ run, path, onClose }: { run: RunDetails; path: string; onClose: () => void }): ReactNode {
  const [values, setValues] = useState<FormValues>({});
  const form = budgetForm(run);
  const edited = Object.entries(answerOf(form, values)).filter(
    ([key, value]) => value !== form.properties[key]?.default,
  );
  const budget = edited.length > 0 ? Object.fromEntries(edited) : undefined;
  return (
    <Confirm
      title="Retry this run?"
      verb="Retry run"
      act={() => send('POST', `${path}/retry`, { dagRunId: run.dagRunId, budget })}
      onClose={onClose}
    >
      <p>It goes on from where it stopped. Steps that succeeded do not run again.</p>
      {run.budget && <SchemaForm form={form} values={values} onChange={setValues} />}
    </Confirm>
  );
}
