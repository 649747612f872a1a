import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { Button } from '../../components/Button.tsx';
import type { Choice } from './use-decision-keys.ts';

/** The second click of a double one would land on whatever the first has brought up, such as the next run's button. */
export function onFirstClick(act: () => void): (event: MouseEvent) => void {
  return ({ detail }) => detail < 2 && act();
}

export function ChoiceButton({ choice, ...look }: { choice: Choice } & ComponentProps<typeof Button>): ReactNode {
  const { label, letter, take } = choice;
  return (
    <Button {...look} aria-keyshortcuts={`Shift+${letter}`} onClick={onFirstClick(take)}>
      {label} <kbd aria-hidden>⇧{letter}</kbd>
    </Button>
  );
}
