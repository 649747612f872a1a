import { CircleCheck, CircleDashed, CircleDot, CircleX, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Node, Round } from '../../../../src/api/schemas/nodes.ts';
import { withQuery } from '../../api/client.ts';
import { Markdown } from '../../components/Markdown.tsx';
import { Ago } from '../../components/Time.tsx';
import { Usage } from '../../usage/Usage.tsx';
import { useRun } from '../context.ts';

const LOOKS = {
  completed: { icon: CircleCheck, tone: 'success', text: 'Completed' },
  'pushed-back': { icon: Undo2, tone: 'warning', text: 'Changes requested' },
  rejected: { icon: CircleX, tone: 'danger', text: 'Rejected' },
  open: { icon: CircleDot, tone: 'warning', text: 'Open' },
  closed: { icon: CircleDashed, tone: 'neutral', text: 'Closed without a decision' },
};

export function Rounds({ node }: { node: Node }): ReactNode {
  const { path } = useRun();
  if (node.rounds.length === 0) return null;
  const step = (!node.step.approval && node.step.id) || node.nodeId;
  return (
    <ol className="plain-list trail" aria-label="Rounds">
      {node.rounds.map((round) => (
        <RoundEntry
          key={round.number}
          round={round}
          link={withQuery(`${path}/actions`, { step, to: round.isOpen ? undefined : round.number })}
        />
      ))}
    </ol>
  );
}

function RoundEntry({ round, link }: { round: Round; link: string }): ReactNode {
  const { decision } = round;
  const { icon: Icon, tone, text } = LOOKS[decision?.kind ?? (round.isOpen ? 'open' : 'closed')];
  return (
    <li>
      <Icon className="status-icon" data-tone={tone} />
      <div className="trail-entry">
        <div className="row wrap">
          <Link to={link}>Round {round.number}</Link>
          <span className="muted grow">
            {text} {decision && `by ${decision.by}`}
            {decision?.fromRound && `, going back to round ${decision.fromRound}`} ·{' '}
            <Ago at={decision?.at ?? round.openedAt} />
          </span>
          <Usage of={round.usage} />
        </div>
        {round.outdated && <p className="muted verbatim">Outdated, because {round.outdated}.</p>}
        {!decision && <Markdown text={round.prompt} breaks />}
        {Object.entries(decision?.input ?? {}).map(([name, value]) => (
          <p key={name} className="verbatim quote">
            <span className="muted">{name}: </span>
            {typeof value === 'string' ? value : JSON.stringify(value)}
          </p>
        ))}
      </div>
    </li>
  );
}
