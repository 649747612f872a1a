import { useEffect } from 'react';
import { keyOf, type Placement } from '../../../src/services/review/change.ts';
import { send } from '../api/client.ts';
import { type Reviewing, reviewRoute } from './context.ts';

/** Comments that were never sent, because their round was replaced first, follow their lines into the open round. */
export function useCarriedComments(reviewing: Reviewing): void {
  useEffect(() => {
    const { drafts, span, canComment } = reviewing;
    const left = canComment ? drafts.draft.comments.filter(({ round }) => round < span.to) : [];
    for (const from of new Set(left.map(({ round }) => round))) {
      const comments = left.filter(({ round }) => round === from);
      const route = reviewRoute(reviewing, 'carry', { from, to: span.to });
      send<{ placements: (Placement | null)[] }>('POST', route, { comments }).then(
        ({ placements }) => {
          for (const [index, { id, path, removed }] of comments.entries()) {
            const { file, place } = placements[index] ?? {};
            // Any other keeps its own line and quote, which still say what was meant.
            if (!file || place?.line === undefined || removed) continue;
            const cited = path.startsWith('/') ? `${file.source}/${file.path}` : file.path;
            drafts.change(id, { round: span.to, file: keyOf(file), path: cited, line: place.line });
          }
        },
        () => undefined,
      );
    }
  }, [reviewing]);
}
