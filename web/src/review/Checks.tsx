import './checks.css';
import type { ReactNode } from 'react';
import { findingText, titleOfCheck } from '../../../src/run/judgement.ts';
import { type ChecksView, type CheckView, describeCheck, shortTree } from '../../../src/run/views/checks-view.ts';
import { keyOf, type ReviewFile } from '../../../src/services/review/change.ts';
import { AnsiText } from '../components/AnsiText.tsx';
import { CodeBlock } from '../components/Fold.tsx';
import { StatusIcon } from '../components/Status.tsx';
import { findingId } from './commenting.ts';
import type { Jump } from './context.ts';

export const ICONS: Readonly<Record<CheckView['status'], string>> = {
  passed: 'succeeded',
  failed: 'failed',
  accepted: 'accepted',
  'not-run': 'unchecked',
};

interface Links {
  /** The files that are on the page, to which a finding can lead. */
  readonly files?: readonly ReviewFile[];
  readonly onJump?: (jump: Jump) => void;
}

/** How one step's checks stand on a tree, and how they stood before its agent began. */
export function Checks({ checks, ...links }: { checks: ChecksView } & Links): ReactNode {
  const { step, tree, results } = checks;
  return (
    <section className="checks card" aria-label={`Checks of ${step}`}>
      <header className="row wrap">
        <h3>
          Checks of <span className="verbatim">{step}</span>
        </h3>
        {tree && (
          <span className="muted small">
            on tree <code title={tree}>{shortTree(tree)}</code>
          </span>
        )}
      </header>
      <ul className="plain-list">
        {results.map((check, index) => (
          <Result key={index} check={check} {...links} />
        ))}
      </ul>
    </section>
  );
}

function Result({ check, files = [], onJump }: { check: CheckView } & Links): ReactNode {
  const { kind, status, output, findings = [], isStale } = check;
  return (
    <li>
      <div className="row wrap">
        <StatusIcon status={ICONS[status]} />
        {kind === 'command' ? <code className="verbatim">{check.name}</code> : <strong>{titleOfCheck(check)}</strong>}
        <span className="muted">{describeCheck(check)}</span>
      </div>
      {output && kind === 'critic' && <p className="verbatim">{output}</p>}
      {output && kind !== 'critic' && (
        <div ref={kind === 'command' ? scrollToEnd : undefined}>
          <CodeBlock>
            <AnsiText text={output} />
          </CodeBlock>
        </div>
      )}
      {findings.map((finding) => {
        const file = files.find(({ origin, path }) => origin === 'tree' && path === finding.file);
        const thread = isStale ? undefined : findingId(finding);
        return (
          <p key={findingText(finding)} className="verbatim">
            {file && onJump ? (
              <>
                <button
                  type="button"
                  className="link-button mono"
                  onClick={() => onJump({ file: keyOf(file), thread })}
                >
                  {[finding.file, finding.line].filter(Boolean).join(':')}
                </button>{' '}
                {finding.message}
              </>
            ) : (
              findingText(finding)
            )}
          </p>
        );
      })}
    </li>
  );
}

/** A test runner sums up at the end of its output. */
function scrollToEnd(element: HTMLElement | null): void {
  const block = element?.querySelector('pre');
  block?.scrollTo(0, block.scrollHeight);
}
