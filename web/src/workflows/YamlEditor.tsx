import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState, type Text } from '@codemirror/state';
import { EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { type ReactNode, type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from 'react';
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
  /** The editor starts afresh when this changes. */
  readonly initial: string;
  readonly problems?: readonly Problem[];
  /** Without it the text cannot be changed. */
  readonly onChange?: (text: string) => void;
  readonly ref?: Ref<EditorHandle>;
}

function rangeOf(doc: Text, { line = 1, column = 1 }: Problem): { from: number; to: number } {
  const { from, to } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return { from: Math.min(from + column - 1, to), to };
}

export function YamlEditor({ initial, problems, onChange, ref }: YamlEditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const readOnly = !onChange;

  useEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror adopts its style sheets. Elsewhere it writes a <style>, which the policy forbids.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: 'open' });
    const lineBreak = initial.includes('\r\n') ? '\r\n' : '\n';
    const editor = new EditorView({
      root,
      parent: root,
      doc: initial,
      extensions: [
        [lineNumbers(), lintGutter(), history(), indentOnInput(), highlightSpecialChars(), EditorView.lineWrapping],
        [yaml(), syntaxHighlighting(yamlColours), editorTheme],
        readOnly ? EditorState.readOnly.of(true) : [highlightActiveLine(), keymap.of([indentWithTab])],
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': 'Workflow YAML', tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) changed(state.doc.sliceString(0, undefined, lineBreak));
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [initial, readOnly]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !problems) return;
    const diagnostics = problems
      .filter((problem) => problem.line !== undefined)
      .map((problem): Diagnostic => ({ ...rangeOf(editor.state.doc, problem), severity: 'error', message: problem.message }));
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
