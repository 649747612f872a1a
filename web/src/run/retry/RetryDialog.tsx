import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { RetryRequest } from '../../../../src/api/schemas/requests.ts';
import type { RetryPlan } from '../../../../src/api/schemas/retry-plan.ts';
import { ApiError, send } from '../../api/client.ts';
import { Confirm } from '../../components/Confirm.tsx';
import type { FormValues } from '../../components/form-values.ts';
import { SchemaForm } from '../../components/SchemaForm.tsx';
import { Loading, Notice } from '../../components/States.tsx';
import { useSettled } from '../../components/settled.ts';
import { withLabels } from '../../format/messages.ts';
import type { RunContext } from '../context.ts';
import { budgetForm, budgetToGive } from './budget-form.ts';
import { Plan } from './Plan.tsx';

const LABELS = { 'budget.tokens': 'Budget in tokens', 'budget.usd': 'Budget in dollars' };

interface RetryDialogProps {
  readonly title: string;
  readonly verb: string;
  readonly context: RunContext;
  readonly request?: Pick<RetryRequest, 'stepName' | 'includeDownstream'>;
  readonly onClose: () => void;
  readonly children?: ReactNode;
}

/** Shows the engine's plan for a retry before it is made, and lets a budget be raised. */
export function RetryDialog({ title, verb, context, request, onClose, children }: RetryDialogProps): ReactNode {
  const { run, path, rootPath } = context;
  const [values, setValues] = useState<FormValues>({});
  const asked = { ...request, subDAGRunId: path === rootPath ? undefined : run.dagRunId };
  const funding = usePlan(context, asked).data?.budget;
  const withBudget = (typed: FormValues): RetryRequest => ({
    ...asked,
    budget: funding && budgetToGive(funding, typed),
  });
  const { data: plan, error } = usePlan(context, withBudget(useSettled(values)));
  const isIdle = plan?.steps.length === 0 && plan.status === run.statusLabel;
  return (
    <Confirm
      title={title}
      verb={verb}
      labels={LABELS}
      disabled={!plan || isIdle}
      act={() => send('POST', `${rootPath}/retry`, withBudget(values))}
      onClose={onClose}
    >
      {children}
      {funding && <SchemaForm form={budgetForm(funding)} values={values} onChange={setValues} />}
      {plan ? <Plan plan={plan} context={context} onLeave={onClose} /> : error ? <NoPlan error={error} /> : <Loading />}
    </Confirm>
  );
}

/** A plan holds for one state of the run, so it is never kept. */
function usePlan({ run, rootPath }: RunContext, request: RetryRequest): UseQueryResult<RetryPlan> {
  const path = `${rootPath}/retry-plan`;
  return useQuery({
    queryKey: [path, run.seq, request],
    queryFn: () => send<RetryPlan>('POST', path, request),
    gcTime: 0,
  });
}

function NoPlan({ error }: { error: Error }): ReactNode {
  const isRefused = error instanceof ApiError && error.status >= 400 && error.status < 500;
  return (
    <Notice tone={isRefused ? 'warning' : 'danger'}>
      <strong>{isRefused ? 'Nothing would run:' : 'The plan could not be loaded:'}</strong>{' '}
      <span className="verbatim">{withLabels(error.message, LABELS)}</span>
    </Notice>
  );
}
