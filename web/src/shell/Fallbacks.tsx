import { CircleAlert, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useRouteError } from 'react-router';
import { Button } from '../components/Button.tsx';
import { Empty } from '../components/States.tsx';
import { useTitle } from './title.ts';

export function NoSuchPage(): ReactNode {
  useTitle('Not found');
  return (
    <Empty icon={SearchX} title="There is no such page">
      <Link to="/">Go to Cockpit</Link>
    </Empty>
  );
}

/** The usual cause is a server that was upgraded while the page was open, and no longer has its scripts. */
export function Crashed(): ReactNode {
  const error = useRouteError();
  return (
    <Empty icon={CircleAlert} title="This page could not be shown">
      <p role="alert">{error instanceof Error ? error.message : String(error)}</p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </Empty>
  );
}
