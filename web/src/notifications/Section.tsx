import type { ReactNode } from 'react';

export function Section(props: { title: string; actions?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section className="card" aria-label={props.title}>
      <div className="card-header">
        <h2 className="grow">{props.title}</h2>
        {props.actions}
      </div>
      {props.children}
    </section>
  );
}

/** One line of a section: what it is, and what can be done with it. */
export function Entry({ actions, children }: { actions?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className="setting">
      <div className="setting-text">{children}</div>
      {actions && <div className="row wrap">{actions}</div>}
    </li>
  );
}
