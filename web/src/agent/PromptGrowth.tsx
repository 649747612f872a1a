import type { ReactNode } from 'react';
import { axisTop } from '../format/axis.ts';
import { counted } from '../format/numbers.ts';

interface Turn {
  readonly turn: number;
  readonly promptTokens: number;
  readonly completionTokens?: number;
  readonly cachedTokens?: number;
}

/** The size of the prompt at each turn, which is what a long conversation pays for. */
export function PromptGrowth({ turns }: { turns: readonly Turn[] }): ReactNode {
  const peak = Math.max(...turns.map((turn) => turn.promptTokens));
  const top = axisTop(Math.max(peak, 10));
  const total = (key: keyof Turn): number => turns.reduce((sum, turn) => sum + (turn[key] ?? 0), 0);
  const totals = {
    Prompt: total('promptTokens'),
    Cached: total('cachedTokens'),
    Completion: total('completionTokens'),
  };
  const description = `Prompt tokens over ${counted(turns.length, 'turn')}: from ${turns[0]?.promptTokens} to ${turns.at(-1)?.promptTokens}, and at most ${peak}`;
  return (
    <section className="card growth" aria-label="Prompt growth">
      <div className="card-header">
        <h2>Prompt tokens by turn</h2>
      </div>
      <div className="card-body stack">
        <div className="growth-plot muted" role="img" aria-label={description}>
          <div className="growth-scale">
            {[top, top / 2, 0].map((tick) => (
              <span key={tick}>{tick.toLocaleString('en', { notation: 'compact' })}</span>
            ))}
          </div>
          <div className="growth-bars">
            {turns.map(({ turn, promptTokens, cachedTokens = 0 }) => (
              <div
                key={turn}
                style={{ height: `${(promptTokens / top) * 100}%` }}
                title={`Turn ${turn}: ${counted(promptTokens, 'token')}`}
              >
                {cachedTokens > 0 && <div style={{ height: `${(cachedTokens / promptTokens) * 100}%` }} />}
              </div>
            ))}
          </div>
          <div className="growth-turns">
            <span>Turn {turns[0]?.turn}</span>
            {turns.length > 1 && <span>Turn {turns.at(-1)?.turn}</span>}
          </div>
        </div>
        <dl className="growth-totals">
          {Object.entries(totals).map(([name, tokens]) => (
            <div key={name}>
              <dt className={`muted small ${name.toLowerCase()}`}>{name}</dt>
              <dd>{tokens.toLocaleString('en')}</dd>
            </div>
          ))}
        </dl>
      </div>
    </section>
  );
}
