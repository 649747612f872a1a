import type { HereDoc } from 'unbash';
import { Failure } from '../failure.ts';
import { escapeJson } from '../json.ts';
import type { Variables } from '../scope.ts';
import type { ShellAnalysis, ShellContext } from './analyse.ts';
import { guardCommand, guardPlaceholder, isInteger, unparsable } from './guards.ts';
import type { Placeholder, ShellTemplate } from './placeholders.ts';

export interface ShellOptions {
  /** The text is a command, not a script, so an unquoted value may not hold a line break. */
  readonly oneLine: boolean;
  /** The text is a condition, so workflow variables in command position are guarded too. */
  readonly isCheck?: boolean;
}

interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function isSimpleHomePath(value: string): boolean {
  return /^~\/[\p{L}\p{N}_./@+,:=%-]*$/u.test(value);
}

/** Replaces each placeholder with a read of a shell variable, quoted to suit its context. */
export class Rewrite {
  private readonly namesByValue = new Map<string, string>();

  constructor(
    private readonly template: ShellTemplate,
    private readonly analysis: ShellAnalysis,
    private readonly options: ShellOptions,
  ) {}

  result(): { text: string; values: Variables } {
    const edits = this.template.placeholders.flatMap((placeholder, index) => {
      const context = this.analysis.contexts.get(index);
      if (context?.quoting === 'literal-heredoc') return [];
      return [
        {
          start: placeholder.start,
          end: placeholder.end,
          text: context ? this.spell(placeholder, context) : this.withoutContext(placeholder),
        },
      ];
    });
    const heredocEdits = this.analysis.literalHeredocs.flatMap((heredoc) => this.expandHeredoc(heredoc));
    let text = '';
    let copied = 0;
    for (const edit of [...edits, ...heredocEdits].sort((a, b) => a.start - b.start)) {
      if (edit.start < copied) throw new Failure("a reference cannot be part of a here-document's delimiter");
      text += this.template.text.slice(copied, edit.start) + edit.text;
      copied = edit.end;
    }
    const values = new Map([...this.namesByValue].map(([value, name]) => [name, value]));
    return { text: text + this.template.text.slice(copied), values };
  }

  private spell(placeholder: Placeholder, context: ShellContext): string {
    const value = this.valueAt(placeholder, context);
    if (value === undefined) return placeholder.written;
    const isWholeAndBare = context.quoting === 'bare' && placeholder.closing !== '';
    // The shell expands `~/` and `{1..3}` before it expands variables.
    if (isWholeAndBare && isSimpleHomePath(value)) return `~/\${${this.nameOf(value.slice(2))}}`;
    if (isWholeAndBare && context.inBraceExpansion && isInteger(value)) return value.trim();
    const read = `${placeholder.opening}${this.nameOf(value)}${placeholder.closing}`;
    if (context.quoting === 'single') return `'"${read}"'`;
    return context.quoting === 'ansi-c' ? `'"${read}"$'` : read;
  }

  /** The value to insert, or `undefined` to leave the expansion to the shell. */
  private valueAt(placeholder: Placeholder, context: ShellContext): string | undefined {
    const isLiteral =
      context.quoting === 'single' || context.quoting === 'ansi-c' || context.quoting === 'literal-heredoc';
    const isJson = placeholder.fillsJsonMember && (isLiteral || context.quoting === 'heredoc');
    if (placeholder.kind === 'positional' && (context.inFunction || (isLiteral && !isJson))) return undefined;
    if (placeholder.kind === 'variable') {
      if (this.analysis.assigned.has(placeholder.name ?? '')) return undefined;
      if (this.options.isCheck) guardCommand(placeholder, context);
      if (!isJson && !(context.quoting === 'bare' && isSimpleHomePath(placeholder.value))) return undefined;
    }
    guardPlaceholder(placeholder, context, this.analysis, this.options);
    return isJson ? escapeJson(placeholder.value) : placeholder.value;
  }

  private withoutContext(placeholder: Placeholder): string {
    const { syntaxError } = this.analysis;
    if (syntaxError && placeholder.kind !== 'variable') throw unparsable(placeholder.written, syntaxError);
    return placeholder.written;
  }

  /** Nothing expands under a quoted delimiter. So the whole body becomes one value, under a delimiter without quotes. */
  private expandHeredoc({ delimiter, body, closing, operator }: HereDoc): Edit[] {
    const untab = (text: string): string => (operator === '<<-' ? text.replace(/\n\t+/g, '\n') : text);
    const pieces = `\n${body.text}`.split(new RegExp(`\\$\\{#?${this.template.prefix}(\\d+)_\\}?`));
    const filled = pieces.map((piece, position) => {
      if (position % 2 === 0) return untab(piece);
      const placeholder = this.template.placeholders[Number(piece)] as Placeholder;
      const context = this.analysis.contexts.get(Number(piece)) as ShellContext;
      if (context.inEscapedBackticks) {
        throw new Failure(
          `cannot insert ${placeholder.written} into a quoted here-document inside backticks: use $( ) there`,
        );
      }
      return (
        this.valueAt(placeholder, context) ??
        (placeholder.opening === '${#' ? `${placeholder.written}}` : placeholder.written)
      );
    });
    const end = `${this.template.prefix}end`;
    const content = filled.join('').slice(1, body.text.endsWith('\n') ? -1 : undefined);
    return [
      ...(delimiter ? [{ start: delimiter.pos, end: delimiter.end, text: end }] : []),
      { start: body.pos, end: closing?.end ?? body.end, text: `\${${this.nameOf(content)}}\n${end}` },
    ];
  }

  private nameOf(value: string): string {
    const name = this.namesByValue.get(value) ?? `${this.template.prefix}${this.namesByValue.size + 1}`;
    this.namesByValue.set(value, name);
    return name;
  }
}
