import { type ComponentProps, lazy, type ReactNode, Suspense, useState } from 'react';
import { Button } from '../../components/Button.tsx';
import { Loading } from '../../components/States.tsx';
import { counted } from '../../format/numbers.ts';

const StepGraph = lazy(async () => ({ default: (await import('./StepGraph.tsx')).StepGraph }));

/** Laying out more steps than this holds the page up, so it waits to be asked. */
const DRAWN_AT_ONCE = 150;

export function GraphCard(props: ComponentProps<typeof StepGraph>): ReactNode {
  const [asked, setAsked] = useState(false);
  if (props.steps.length === 0) return null;
  if (props.steps.length > DRAWN_AT_ONCE && !asked) {
    return (
      <div className="card card-body row">
        <span className="grow muted">This graph has {counted(props.steps.length, 'step')}.</span>
        <Button onClick={() => setAsked(true)}>Draw it</Button>
      </div>
    );
  }
  return (
    <div className="card">
      <Suspense fallback={<Loading />}>
        <StepGraph {...props} />
      </Suspense>
    </div>
  );
}
