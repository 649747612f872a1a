import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import { withQuery } from '../api/client.ts';
import { useFilter } from '../components/filter.ts';
import { SearchBox } from '../components/SearchBox.tsx';
import { useTitle } from '../shell/title.ts';
import { RunList } from './RunList.tsx';

/** Cockpit's columns, and the API's status codes for each. */
const GROUPS = [
  { name: 'Queued', codes: [5] },
  { name: 'Running', codes: [1] },
  { name: 'Waiting', codes: [7] },
  { name: 'Done', codes: [4, 6] },
  { name: 'Failed', codes: [2, 3, 8] },
];

export function RunsPage(): ReactNode {
  useTitle('Runs');
  const [params, setParams] = useSearchParams();
  const { applied, input } = useFilter();
  const status = params.get('status') ?? '';
  const codes = GROUPS.find(({ name }) => name.toLowerCase() === status)?.codes ?? [];
  const path = codes.reduce(
    (path, code) => withQuery(path, { status: code }),
    withQuery('/dag-runs', { name: applied || undefined }),
  );
  return (
    <div className="page stack narrow">
      <div className="row wrap">
        <h1 className="page-title">Runs</h1>
        <SearchBox label="Filter by workflow" {...input} />
        <select
          aria-label="Status"
          value={status}
          onChange={({ target }) =>
            setParams({ ...(applied && { q: applied }), ...(target.value && { status: target.value }) })
          }
        >
          <option value="">Any status</option>
          {GROUPS.map(({ name }) => (
            <option key={name} value={name.toLowerCase()}>
              {name}
            </option>
          ))}
        </select>
      </div>
      <RunList path={path} named none={applied || status ? 'No runs match' : 'No runs yet'} />
    </div>
  );
}
