import './files.css';
import { FileDiff, ListTree } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { keyOf, type ReviewFile } from '../../../../src/services/review/change.ts';
import { Button } from '../../components/Button.tsx';
import { counted } from '../../format/numbers.ts';
import type { Jump, Layout } from '../context.ts';
import { FileCard } from './FileCard.tsx';
import { FileList } from './FileList.tsx';
import type { Group } from './groups.ts';
import { useFileKeys } from './use-file-keys.ts';

/** Up to this many lines, all of a change is in the page at once. */
const DRAWN_AT_ONCE = 1500;

interface FilesProps {
  readonly groups: readonly Group[];
  readonly layout: Layout;
  readonly jump?: Jump;
  readonly onJump: (jump: Jump) => void;
}

export function Files({ groups, layout, jump, onJump }: FilesProps): ReactNode {
  const current = useFileKeys();
  const [isListOpen, setListOpen] = useState(false);
  const [asked, setAsked] = useState<readonly string[]>([]);
  const isJumpedTo = ({ files }: Group): boolean => files.some((file) => keyOf(file) === jump?.file);
  const shown = groups.filter((group) => !group.isRepeat || asked.includes(group.key) || isJumpedTo(group));
  const files = shown.flatMap((group) => group.files);
  const drawsAll = useMemo(
    () => linesIn(groups.flatMap((each) => (each.isRepeat ? [] : each.files))) <= DRAWN_AT_ONCE,
    [groups],
  );
  const hasList = files.length > 1;
  return (
    <div className={hasList ? 'files with-list' : 'files'}>
      {hasList && (
        <nav className="file-list" aria-label="Files" data-open={isListOpen}>
          <Button icon={ListTree} aria-expanded={isListOpen} onClick={() => setListOpen(!isListOpen)}>
            File list
          </Button>
          <div className="file-entries">
            <FileList groups={shown} current={current} onJump={onJump} />
            <p className="keys muted">
              <span>
                <kbd>j</kbd> <kbd>k</kbd> files
              </span>
              <span>
                <kbd>v</kbd> viewed
              </span>
              <span>
                <kbd>c</kbd> <kbd>↑</kbd> <kbd>↓</kbd> <kbd>↵</kbd> comment
              </span>
            </p>
          </div>
        </nav>
      )}
      <div className="stack">
        {groups.map((group) =>
          shown.includes(group) ? (
            <div key={group.key} className="stack">
              {group.files[0]?.origin === 'patch' && <h2 className="muted verbatim">The patch {group.title}</h2>}
              {group.files[0]?.origin === 'earlier' && <h2 className="muted verbatim">{group.title}</h2>}
              {group.files.map((file) => (
                <FileCard
                  key={file.path}
                  file={file}
                  layout={layout}
                  drawsAll={drawsAll && !group.isRepeat}
                  jump={jump?.file === keyOf(file) ? jump : undefined}
                />
              ))}
            </div>
          ) : (
            <div key={group.key} className="folded-patch row">
              <FileDiff />
              <span className="grow verbatim">
                <span className="mono">{group.title}</span>{' '}
                <span className="muted">is a patch of {counted(group.files.length, 'file')}.</span>
              </span>
              <Button onClick={() => setAsked([...asked, group.key])}>Show the patch</Button>
            </div>
          ),
        )}
      </div>
    </div>
  );
}

function linesIn(files: readonly ReviewFile[]): number {
  return files.flatMap(({ hunks = [] }) => hunks).reduce((sum, { lines }) => sum + lines.length, 0);
}
