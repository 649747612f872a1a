import { Check, FileMinus, FilePen, FilePlus, FileQuestion, FileText, FlaskConical, MessageSquare } from 'lucide-react';
import { Fragment, memo, type ReactNode } from 'react';
import { keyOf, type ReviewFile } from '../../../../src/services/review/change.ts';
import { counted } from '../../format/numbers.ts';
import { type Jump, useReviewing } from '../context.ts';
import { useDraft } from '../drafts.ts';
import { folderOf, type Group } from './groups.ts';
import { isTouchedTest, LineCounts } from './marks.tsx';

const ICONS = {
  added: FilePlus,
  modified: FilePen,
  renamed: FilePen,
  deleted: FileMinus,
  unchanged: FileText,
  missing: FileQuestion,
};

interface FileListProps {
  readonly groups: readonly Group[];
  readonly current?: string;
  readonly onJump: (jump: Jump) => void;
}

export function FileList({ groups, current, onJump }: FileListProps): ReactNode {
  return groups.map(({ key, title, files }) => (
    <div key={key}>
      <h3 className="truncate" title={title}>
        {title}
      </h3>
      {files.map((file, index) => {
        const folder = folderOf(file.path);
        return (
          <Fragment key={file.path}>
            {folder && folder !== folderOf(files[index - 1]?.path ?? '') && (
              <div className="folder truncate" title={folder}>
                {folder}
              </div>
            )}
            <Entry file={file} isCurrent={keyOf(file) === current} onJump={onJump} />
          </Fragment>
        );
      })}
    </div>
  ));
}

const Entry = memo(function Entry(props: {
  file: ReviewFile;
  isCurrent: boolean;
  onJump: (jump: Jump) => void;
}): ReactNode {
  const { file, isCurrent, onJump } = props;
  const { drafts } = useReviewing();
  const key = keyOf(file);
  const isViewed = useDraft(drafts, ({ viewed }) => viewed[key] === file.hash);
  const comments =
    file.comments.length + useDraft(drafts, (draft) => draft.comments.filter((each) => each.file === key).length);
  const isPlain = file.origin === 'artifact' && file.change === 'added';
  const Icon = isViewed ? Check : isPlain ? FileText : ICONS[file.change];
  const folder = folderOf(file.path);
  return (
    <button
      type="button"
      className={folder ? 'entry nested' : 'entry'}
      aria-current={isCurrent}
      title={file.path}
      onClick={() => onJump({ file: key })}
    >
      <Icon
        data-change={isViewed ? 'viewed' : isPlain ? undefined : file.change}
        role="img"
        aria-label={isViewed ? 'viewed' : file.change}
      />
      <span className={isViewed || file.change === 'unchanged' ? 'truncate muted' : 'truncate'}>
        {file.path.slice(folder.length)}
      </span>
      {isTouchedTest(file) && <FlaskConical data-change="test" role="img" aria-label="a test" />}
      {comments > 0 && (
        <span className="comment-count" role="img" aria-label={counted(comments, 'comment')}>
          <MessageSquare />
          {comments}
        </span>
      )}
      <LineCounts added={file.added} removed={file.removed} />
    </button>
  );
});
