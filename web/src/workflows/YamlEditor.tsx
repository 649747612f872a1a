import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState, type Text, Transaction } from '@codemirror/state';
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { flushSync } from 'react-dom';
import { editorTheme, yamlColours } from './editor-theme.ts';

export interface Problem {
  readonly message: string;
  /** From 1. */
  readonly line?: number;
  readonly column?: number;
}

export interface EditorHandle {
  goTo(problem: Problem): void;
}

interface YamlEditorProps {
  readonly text: string;
  readonly problems?: readonly Problem[];
  /** Without it the text cannot be changed. */
  readonly onChange?: (text: string) => void;
  readonly ref?: Ref<EditorHandle>;
}

function rangeOf(doc: Text, { line = 1, column = 1 }: Problem): { from: number; to: number } {
  const { from, to } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return { from: Math.min(from + column - 1, to), to };
}

export function YamlEditor({ text, problems, onChange, ref }: YamlEditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  // The editor holds `\n` only, so a file with CRLF gets its own line breaks back.
  const textOf = useEffectEvent((doc: Text) => doc.sliceString(0, undefined, text.includes('\r\n') ? '\r\n' : '\n'));
  // Rendered at once, or `text` could come back a key behind the editor and replace what was typed.
  const typed = useEffectEvent((doc: Text) => flushSync(() => onChange?.(textOf(doc))));
  const [readOnly] = useState(!onChange);

  useLayoutEffect(() => {
    if (!host.current) return;
    // A shadow root keeps the page's styles out, and lets CodeMirror adopt its sheets with no inline <style>.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: 'open' });
    const editor = new EditorView({
      root,
      parent: root,
      extensions: [
        [lineNumbers(), lintGutter(), history(), indentOnInput(), highlightSpecialChars(), EditorView.lineWrapping],
        [yaml(), syntaxHighlighting(yamlColours), editorTheme],
        readOnly ? EditorState.readOnly.of(true) : [highlightActiveLine(), keymap.of([indentWithTab])],
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': 'Workflow YAML', tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions.some((change) => change.annotation(Transaction.remote))) typed(state.doc);
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [readOnly]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || textOf(editor.state.doc) === text) return;
    // Text that is replaced can be brought back with undo, but the first text cannot be undone.
    const { length } = editor.state.doc;
    const annotations = [
      Transaction.remote.of(true),
      Transaction.addToHistory.of(length > 0),
      isolateHistory.of('full'),
    ];
    editor.dispatch({ changes: { from: 0, to: length, insert: text }, annotations });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !problems) return;
    const diagnostics = problems
      .filter((problem) => problem.line !== undefined)
      .map(
        (problem): Diagnostic => ({
          ...rangeOf(editor.state.doc, problem),
          severity: 'error',
          message: problem.message,
        }),
      );
    editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [problems]);

  useImperativeHandle(ref, () => ({
    goTo(problem): void {
      const editor = view.current;
      editor?.dispatch({ selection: { anchor: rangeOf(editor.state.doc, problem).from }, scrollIntoView: true });
      editor?.focus();
    },
  }));

  return <div ref={host} className="yaml-editor" />;
}
