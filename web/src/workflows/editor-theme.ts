import { HighlightStyle } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

export const yamlColours = HighlightStyle.define([
  { tag: tags.propertyName, color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--success)' },
  { tag: [tags.labelName, tags.typeName, tags.keyword], color: 'var(--warning)' },
  { tag: [tags.comment, tags.punctuation, tags.meta], color: 'var(--text-muted)' },
]);

export const editorTheme = EditorView.theme({
  '&': { maxHeight: 'var(--editor-height, none)', fontSize: '13px' },
  '&.cm-focused': { outline: '2px solid var(--accent)', outlineOffset: '-1px' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6' },
  '.cm-content': { padding: '10px 0', minHeight: '320px', caretColor: 'var(--text)' },
  '.cm-gutters': { border: 'none', paddingLeft: '8px', background: 'var(--surface)', color: 'var(--text-muted)' },
  '.cm-activeLine': { background: 'none' },
  '&.cm-focused .cm-activeLine': { background: 'var(--surface-2)' },
  '.cm-tooltip, .cm-panels': {
    borderColor: 'var(--border-strong)',
    background: 'var(--surface)',
    color: 'var(--text)',
  },
  '.cm-button, .cm-textfield': { background: 'var(--surface-2)', borderColor: 'var(--border-strong)' },
  '.cm-searchMatch': { background: 'var(--highlight)' },
  // CodeMirror draws these two with images, which cannot follow the theme.
  '.cm-lintRange-error': { backgroundImage: 'none', textDecoration: 'underline wavy var(--danger)' },
  '.cm-lint-marker-error': {
    content: 'normal',
    width: '8px',
    height: '8px',
    marginTop: '4px',
    borderRadius: '50%',
    background: 'var(--danger)',
  },
});
