import type { ReactNode } from 'react';

interface SegmentedProps {
  readonly label: string;
  readonly options: readonly string[];
  readonly chosen: number;
  readonly onChange: (index: number) => void;
}

export function Segmented({ label, options, chosen, onChange }: SegmentedProps): ReactNode {
  return (
    <fieldset className="choice" aria-label={label}>
      {options.map((option, index) => (
        <button key={option} type="button" aria-pressed={index === chosen} onClick={() => onChange(index)}>
          {option}
        </button>
      ))}
    </fieldset>
  );
}
