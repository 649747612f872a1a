import type { ReactNode } from 'react';
import { useFilters } from '../components/filter.ts';
import { SearchBox } from '../components/SearchBox.tsx';
import { STATUS_GROUPS } from './run-query.ts';

/** What narrows a list of runs. It is all kept in the page's address. */
export function RunFilters({ named }: { named?: boolean }): ReactNode {
  const filter = useFilters();
  return (
    <search className="row wrap run-filters">
      <SearchBox
        label="Search runs"
        placeholder={`${named ? 'Workflow, id' : 'Id'}, param or label`}
        {...filter('q')}
      />
      <select aria-label="Status" {...filter('status')}>
        <option value="">Any status</option>
        {STATUS_GROUPS.map(({ name }) => (
          <option key={name} value={name.toLowerCase()}>
            {name}
          </option>
        ))}
      </select>
      <div className="row run-dates">
        <label>
          <span className="muted small">From</span>
          <input type="date" max="9999-12-31" {...filter('from')} />
        </label>
        <label>
          <span className="muted small">To</span>
          <input type="date" max="9999-12-31" {...filter('to')} />
        </label>
      </div>
    </search>
  );
}
