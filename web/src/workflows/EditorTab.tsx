import { shortName } from '../../../src/workflow/full-name.ts';
import './editor.css';
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import type { DagSpec, SaveResult } from '../../../src/api/schemas/workflows.ts';
import { ApiError, send } from '../api/client.ts';
import { useAction, useLive } from '../api/queries.ts';
import { useCan } from '../api/session.ts';
import { Button } from '../components/Button.tsx';
import { CodeBlock, Fold } from '../components/Fold.tsx';
import { Loaded, Notice } from '../components/States.tsx';
import { inScreenWords } from '../format/messages.ts';
import { GraphCard } from '../run/graph/GraphCard.tsx';
import { declaredStep } from '../run/graph/graph-steps.ts';
import { useWorkflow } from './context.ts';
import { type Draft, useDraft } from './draft.ts';
import { Problems, placeOf } from './Problems.tsx';
import { useCheck } from './use-check.ts';
import { type EditorHandle, YamlEditor } from './YamlEditor.tsx';

export function EditorTab(): ReactNode {
  const query = useLive<DagSpec>(`${useWorkflow().path}/spec`, { everyMs: 5000 });
  return <Loaded query={query}>{(file) => <Editor file={file} />}</Loaded>;
}

function Editor({ file }: { file: DagSpec }): ReactNode {
  const { fileName, path } = useWorkflow();
  const canWrite = useCan('write');
  const editor = useRef<EditorHandle>(null);
  const [draft, setDraft] = useDraft(fileName);
  const [savedVersion, setSavedVersion] = useState<{ from: string; to: string }>();
  const text = draft?.text ?? file.spec;
  // What was typed while a save was under way builds on that save.
  const base = draft && draft.version === savedVersion?.from ? savedVersion.to : draft?.version;
  if (draft?.text === file.spec) setDraft(undefined);
  if (!draft && savedVersion) setSavedVersion(undefined);

  const check = useCheck(fileName, file, draft?.text);
  const findings = check.state === 'failed' ? undefined : check.findings;
  const marks = useMemo(() => findings?.problems.filter((problem) => problem.inSpec) ?? [], [findings]);

  const save = useAction(async ({ text: spec, version }: Draft) => {
    const result = await send<SaveResult>('PUT', `${path}/spec`, { spec, version });
    if (!result.saved) {
      const reasons = result.problems.slice(0, 1).map((first) => `${placeOf(first)}: ${inScreenWords(first.message)}`);
      throw new Error(['Not saved.', ...reasons].join(' '));
    }
    setSavedVersion({ from: draft?.version ?? version, to: result.version });
  });
  const outdated = base !== undefined && base !== file.version && !save.isPending;
  const saveOver = (version = base): void => {
    if (draft && version && !save.isPending) save.mutate({ text, version });
  };
  useSaveKey(saveOver);

  const dag = findings?.dag;
  const isConflict = save.error instanceof ApiError && save.error.status === 409;
  return (
    <>
      {outdated && (
        <Notice tone="warning">
          <div className="stack">
            <p>
              <strong>This file has changed since you began to edit it.</strong> Your text has not been saved.
            </p>
            <Fold summary="Show the newer file">
              <div className="stack">
                <CodeBlock>{file.spec}</CodeBlock>
                <div className="row wrap">
                  <Button onClick={() => setDraft(undefined)}>Take the newer file</Button>
                  <Button variant="danger" onClick={() => saveOver(file.version)}>
                    Replace it with my text
                  </Button>
                </div>
              </div>
            </Fold>
          </div>
        </Notice>
      )}
      {save.error && !isConflict && draft && <Notice tone="danger">{save.error.message}</Notice>}
      <div className="editor-columns">
        <section className="card clipped" aria-label="Editor">
          <div className="card-header">
            <h2 className="truncate">{shortName(fileName)}</h2>
            <span className="grow muted small" role="status">
              {!canWrite ? 'Read only' : draft ? 'Unsaved changes' : save.isSuccess && 'Saved'}
            </span>
            {draft && (
              <Button variant="ghost" onClick={() => setDraft(undefined)}>
                Discard
              </Button>
            )}
            {canWrite && (
              <Button variant="primary" disabled={!draft} busy={save.isPending} onClick={() => saveOver()}>
                Save
              </Button>
            )}
          </div>
          <YamlEditor
            ref={editor}
            text={text}
            problems={marks}
            onChange={
              canWrite
                ? (typed) => {
                    if (save.isError) save.reset();
                    setDraft({ version: draft?.version ?? file.version, text: typed });
                  }
                : undefined
            }
          />
        </section>
        <div className="stack">
          <Problems check={check} onChoose={(problem) => editor.current?.goTo(problem)} />
          {dag?.type === 'graph' && <GraphCard steps={dag.steps.map(declaredStep)} />}
        </div>
      </div>
    </>
  );
}

function useSaveKey(save: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
  useEffect(() => {
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);
}
