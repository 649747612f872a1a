import type { ReactNode } from 'react';
import type { Attempt, Node } from '../../../src/api/schemas/nodes.ts';
import { describeReported } from '../../../src/run/spend.ts';
import { CodeBlock, Fold } from '../components/Fold.tsx';
import { counted } from '../format/numbers.ts';
import { Denials } from './Denials.tsx';
import { Usage } from './Usage.tsx';

/** What one attempt's models and coding agents used, changed and were refused. */
export function AttemptWork({ node, attempt }: { node: Node; attempt: Attempt }): ReactNode {
  const { usage, changes, denials = [] } = attempt;
  const isOnly = node.attempts.length === 1;
  return (
    <>
      <Denials denials={denials.map((denial) => ({ denial }))} />
      {describeReported(node.usage) && (
        <div className="row wrap small">
          <Usage of={usage} lead={isOnly ? undefined : 'This attempt'} />
          {!isOnly && <Usage of={node.usage} lead="All attempts" />}
        </div>
      )}
      {changes?.count === 0 && <p className="muted">No files changed.</p>}
      {changes && changes.count > 0 && (
        <Fold summary={`${counted(changes.count, 'file')} changed`}>
          <CodeBlock>
            {changes.files
              .map(
                ({ change, path, previousPath }) =>
                  `${change.padEnd(9)}${previousPath ? `${previousPath} → ` : ''}${path}\n`,
              )
              .join('')}
            {changes.count > changes.files.length && `and ${changes.count - changes.files.length} more`}
          </CodeBlock>
        </Fold>
      )}
    </>
  );
}
