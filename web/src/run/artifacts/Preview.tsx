import { Download, File, FileQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ArtifactPreview } from '../../../../src/api/schemas/artifacts.ts';
import { apiUrl, withQuery } from '../../api/client.ts';
import { useLive } from '../../api/queries.ts';
import { AnsiText } from '../../components/AnsiText.tsx';
import { Markdown } from '../../components/Markdown.tsx';
import { Empty, Loaded, Notice } from '../../components/States.tsx';
import { formatBytes } from '../../format/numbers.ts';
import { useRun } from '../context.ts';

export function Preview({ file, everyMs }: { file: string; everyMs?: number }): ReactNode {
  const { path } = useRun();
  const query = useLive<ArtifactPreview>(withQuery(`${path}/artifacts/preview`, { path: file }), { everyMs });
  const url = apiUrl(withQuery(`${path}/artifacts/download`, { path: file }));
  return (
    <section className="card clipped" aria-label="Preview">
      <div className="card-header">
        <h2 className="grow truncate">{file}</h2>
        {query.data && (
          <a className="button ghost" href={url}>
            <Download /> Download
          </a>
        )}
      </div>
      <Loaded query={query}>{(preview) => <Content preview={preview} url={url} />}</Loaded>
    </section>
  );
}

function Content({ preview, url }: { preview: ArtifactPreview; url: string }): ReactNode {
  const { kind, name, size, content, tooLarge, truncated } = preview;
  if (size === 0) return <Empty icon={File} title="This file is empty" />;
  if (kind === 'image' && !tooLarge) return <img className="artifact-image" src={url} alt={name} />;
  if (!content) {
    return (
      <Empty icon={FileQuestion} title={tooLarge ? 'Too large to show' : 'No preview for this kind of file'}>
        Download it to see its {formatBytes(size)}.
      </Empty>
    );
  }
  return (
    <div className="card-body stack">
      {kind === 'html' && <Notice>HTML from a run is shown as its source, so that it cannot act in your name.</Notice>}
      {truncated && <Notice>This is the start of {formatBytes(size)}. Download the file for the rest.</Notice>}
      {kind === 'markdown' ? (
        <Markdown text={content} />
      ) : (
        <pre className="verbatim artifact-text">
          <AnsiText text={/\.(diff|patch)$/.test(name) ? colouredPatch(content) : content} />
        </pre>
      )}
    </div>
  );
}

function colouredPatch(patch: string): string {
  const colours: Record<string, number> = { '+': 32, '-': 31, '@': 36, d: 1 };
  return patch.replace(/^(?:[-+]|@@|diff ).*/gm, (line) => `\x1b[${colours[line.charAt(0)]}m${line}\x1b[0m`);
}
