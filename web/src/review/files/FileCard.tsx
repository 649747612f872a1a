import { ChevronDown, ChevronRight, Download } from 'lucide-react';
import { memo, type ReactNode, useRef, useState } from 'react';
import { keyOf, type ReviewFile } from '../../../../src/services/review/change.ts';
import { apiUrl } from '../../api/client.ts';
import { Badge } from '../../components/Badge.tsx';
import { MAX_MARKDOWN_LENGTH } from '../../components/markdown-limits.ts';
import { contentRoute, type Jump, type Layout, useReviewing } from '../context.ts';
import { revealed } from '../diff/Code.tsx';
import { useDraft } from '../drafts.ts';
import { Segmented } from '../Segmented.tsx';
import { FileBody } from './FileBody.tsx';
import { LineCounts, marksOf } from './marks.tsx';
import { useJump } from './use-jump.ts';

interface FileCardProps {
  readonly file: ReviewFile;
  readonly layout: Layout;
  readonly drawsAll: boolean;
  readonly jump?: Jump;
}

export const FileCard = memo(function FileCard({ file, layout, drawsAll, jump }: FileCardProps): ReactNode {
  const reviewing = useReviewing();
  const { drafts, span } = reviewing;
  const key = keyOf(file);
  const ref = useRef<HTMLElement>(null);
  const viewedHash = useDraft(drafts, ({ viewed }) => viewed[key]);
  const isViewed = viewedHash === file.hash;
  const [wasOpened, setOpened] = useState<boolean>();
  const hasNews = file.comments.some(({ round }) => round >= span.from);
  const isRoutine = file.role === 'lock' || file.role === 'generated' || file.change === 'unchanged';
  // A comment that the agent left alone shows even in a file that was marked as viewed.
  const isOpen = wasOpened ?? ((hasNews && file.change === 'unchanged') || !(isViewed || isRoutine));

  const canRender = file.format === 'markdown' && file.size !== undefined && file.size <= MAX_MARKDOWN_LENGTH;
  const [isRendered, setRendered] = useState(canRender && file.origin === 'artifact' && file.change !== 'modified');
  useJump(ref, jump, () => setOpened(true));

  const markViewed = (checked: boolean): void => {
    drafts.update(({ viewed: { [key]: _, ...others } }) => ({
      viewed: checked ? { ...others, [key]: file.hash } : others,
    }));
    setOpened(!checked);
    if ((ref.current?.getBoundingClientRect().top ?? 0) < 0) ref.current?.scrollIntoView();
  };
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <section ref={ref} className="file" data-file={key} aria-label={file.path}>
      <header className="file-header">
        <h3>
          <button type="button" aria-expanded={isOpen} onClick={() => setOpened(!isOpen)}>
            <Chevron />
            <span className="mono">
              {file.previousPath && <span className="muted">{revealed(file.previousPath)} → </span>}
              {revealed(file.path)}
            </span>
          </button>
        </h3>
        {marksOf(file, span).map(({ text, tone }) => (
          <Badge key={text} tone={tone}>
            {text}
          </Badge>
        ))}
        {viewedHash !== undefined && !isViewed && <Badge tone="info">Changed since viewed</Badge>}
        <span className="file-tools">
          {canRender && isOpen && (
            <Segmented
              label={`Show ${file.path} as`}
              options={[file.change === 'modified' ? 'Changes' : 'Source', 'Rendered']}
              chosen={Number(isRendered)}
              onChange={(index) => setRendered(index === 1)}
            />
          )}
          <LineCounts added={file.added} removed={file.removed} />
          {file.size !== undefined && (file.origin === 'artifact' || !file.hunks?.length) && (
            <a
              className="button ghost icon"
              href={apiUrl(contentRoute(reviewing, file, span.to))}
              download={file.path.split('/').at(-1)}
              aria-label={`Download ${file.path}`}
              title="Download"
            >
              <Download />
            </a>
          )}
          {file.change !== 'missing' && (
            <label className="viewed">
              <input type="checkbox" checked={isViewed} onChange={(event) => markViewed(event.target.checked)} />
              Viewed
            </label>
          )}
        </span>
      </header>
      {isOpen && (
        <div className="file-body">
          <FileBody file={file} layout={layout} drawsAll={drawsAll} isRendered={isRendered} />
        </div>
      )}
    </section>
  );
});
