import { type ReactNode, useLayoutEffect, useRef } from 'react';
import type { Attempt, Node } from '../../../../src/api/schemas/nodes.ts';
import { AnsiText } from '../../components/AnsiText.tsx';
import { CodeBlock } from '../../components/Fold.tsx';
import { StatusIcon } from '../../components/Status.tsx';

/** What the condition of a step's loop said of one attempt. */
export function Check({ node, check }: { node: Node; check: NonNullable<Attempt['check']> }): ReactNode {
  const { command, passed, error, output } = check;
  const section = useRef<HTMLElement>(null);
  // A test runner sums up at the end of its output.
  useLayoutEffect(() => {
    const block = output && section.current?.querySelector('pre');
    if (block) block.scrollTop = block.scrollHeight;
  }, [output]);
  const isWhile = node.step.repeatPolicy?.repeat === 'while';
  const [status, verdict] = passed
    ? ['succeeded', isWhile ? 'The condition ended the loop' : 'The check passed']
    : isWhile && !error
      ? ['repeated', 'The condition asked for more']
      : ['check-failed', 'The check failed'];
  return (
    <section ref={section} className="check" aria-label="Check">
      <div className="row">
        <StatusIcon status={status} />
        <strong>{verdict}</strong>
      </div>
      <p className="verbatim muted small">{!passed && error ? error : <code>{command}</code>}</p>
      {output && (
        <CodeBlock>
          <AnsiText text={output} />
        </CodeBlock>
      )}
    </section>
  );
}
