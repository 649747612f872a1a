import {
  Ban,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CirclePause,
  CircleSlash,
  CircleStop,
  CircleX,
  Clock,
  LoaderCircle,
  type LucideIcon,
  Repeat,
  RotateCw,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge, type Tone } from './Badge.tsx';

interface Look {
  readonly text: string;
  readonly tone: Tone;
  readonly icon: LucideIcon;
}

const LOOKS = new Map<string, Look>([
  ['not_started', { text: 'Not started', tone: 'neutral', icon: CircleDashed }],
  ['queued', { text: 'Queued', tone: 'neutral', icon: Clock }],
  ['running', { text: 'Running', tone: 'info', icon: LoaderCircle }],
  ['retrying', { text: 'Retrying', tone: 'info', icon: RotateCw }],
  ['interrupted', { text: 'Interrupted', tone: 'warning', icon: CirclePause }],
  ['waiting', { text: 'Waiting', tone: 'warning', icon: CircleDot }],
  ['succeeded', { text: 'Succeeded', tone: 'success', icon: CircleCheck }],
  ['partially_succeeded', { text: 'Partly succeeded', tone: 'warning', icon: CircleAlert }],
  ['failed', { text: 'Failed', tone: 'danger', icon: CircleX }],
  ['timed-out', { text: 'Timed out', tone: 'danger', icon: CircleX }],
  ['rejected', { text: 'Rejected', tone: 'danger', icon: Ban }],
  ['aborted', { text: 'Aborted', tone: 'neutral', icon: CircleStop }],
  ['skipped', { text: 'Skipped', tone: 'neutral', icon: CircleSlash }],
  ['repeated', { text: 'Did not end the loop', tone: 'neutral', icon: Repeat }],
  ['check-failed', { text: 'Check failed', tone: 'danger', icon: Repeat }],
  ['accepted', { text: 'Failure accepted', tone: 'warning', icon: CircleAlert }],
  ['unchecked', { text: 'Not checked', tone: 'neutral', icon: CircleDashed }],
  ['retried', { text: 'Retried since', tone: 'neutral', icon: RotateCw }],
  ['open', { text: 'Open', tone: 'neutral', icon: CircleDashed }],
  ['completed', { text: 'Completed', tone: 'success', icon: CircleCheck }],
]);

/** The API keeps to Dagu's labels, which have none for a run or step whose process has died. */
export function shownStatus(subject?: { statusLabel: string; interrupted: boolean }): string {
  return subject?.interrupted ? 'interrupted' : (subject?.statusLabel ?? 'not_started');
}

/** How the status of a run, step, attempt or goal is shown. */
export function lookOf(status: string): Look {
  return LOOKS.get(status) ?? { text: status, tone: 'neutral', icon: CircleDashed };
}

export function StatusIcon({ status }: { status: string }): ReactNode {
  const { text, tone, icon: Icon } = lookOf(status);
  const className = status === 'running' ? 'status-icon spin' : 'status-icon';
  return <Icon className={className} data-tone={tone} role="img" aria-label={text} />;
}

export function StatusBadge({ status }: { status: string }): ReactNode {
  const { text, tone, icon: Icon } = lookOf(status);
  return (
    <Badge tone={tone}>
      <Icon className={status === 'running' ? 'spin' : undefined} />
      {text}
    </Badge>
  );
}
