import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, Info, LoaderCircle, type LucideIcon, SearchX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/client.ts';
import type { Tone } from './Badge.tsx';
import { Button } from './Button.tsx';

export function Loading(): ReactNode {
  return (
    <div className="empty loading" role="status">
      <LoaderCircle className="spin" />
      Loading…
    </div>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <props.icon />
      <strong>{props.title}</strong>
      {props.children}
    </div>
  );
}

export function Notice({ tone = 'info', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  const Icon = tone === 'danger' ? CircleAlert : tone === 'warning' ? TriangleAlert : Info;
  return (
    <div className="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
      <Icon />
      <div className="grow">{children}</div>
    </div>
  );
}

export function ErrorState({ error, retry }: { error: Error; retry?: () => unknown }): ReactNode {
  const missing = error instanceof ApiError && error.status === 404;
  return (
    <Empty icon={missing ? SearchX : CircleAlert} title={missing ? 'Not found' : 'This could not be loaded'}>
      <p role="alert">{error.message}</p>
      {retry && !missing && <Button onClick={retry}>Try again</Button>}
    </Empty>
  );
}

/** Shows a query's data, or why there is none. Data that was loaded stays when a refresh fails. */
export function Loaded<T>(props: { query: UseQueryResult<T>; children: (data: T) => ReactNode }): ReactNode {
  const { data, error, refetch } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? <ErrorState error={error} retry={() => refetch()} /> : <Loading />;
}
