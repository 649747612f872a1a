import type { ReactNode } from 'react';
import type { Figures } from '../../../src/run/insights/figures.ts';
import { describeOutcomes, type Reading } from '../../../src/run/insights/words.ts';
import { measures } from './measures.ts';

interface Props<Row> {
  /** What a row is, in lower case. */
  readonly noun: string;
  readonly rows: readonly Row[];
  label(row: Row): string;
}

export function FiguresTable<Row extends Figures>({ noun, rows, label }: Props<Row>): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it.
    <section className="card figures" aria-label={`By ${noun}`} tabIndex={0}>
      <table className="table">
        <thead>
          <tr>
            <th scope="col">
              <h2>By {noun}</h2>
            </th>
            {['Runs', ...measures.map(({ title }) => title)].map((title) => (
              <th key={title} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={label(row)}>
              <th scope="row">{label(row)}</th>
              <td>
                <Figure value={row.runs.toLocaleString('en')} basis={describeOutcomes(row)} />
              </td>
              {measures.map(({ title, read }) => (
                <td key={title}>
                  <Figure {...read(row)} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function Figure({ value = '–', basis }: Reading): ReactNode {
  return (
    <>
      <div className="figure-value">{value}</div>
      {basis && <div className="muted small">{basis}</div>}
    </>
  );
}
