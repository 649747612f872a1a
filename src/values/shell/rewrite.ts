import type { HereDoc } from 'unbash';
import { Failure } from '../failure.ts';
import { escapeJson } from '../json-text.ts';
import type { Variables } from '../scope.ts';
import type { Draft, Slot } from './draft.ts';
import { guardCommand, guardSlot, isInteger, unparsable } from './guards.ts';
import type { Place } from './place.ts';
import type { Survey } from './survey.ts';

export interface ShellOptions {
  /** The text is a command, not a script, so an unquoted value may not hold a line break. */
  readonly oneLine: boolean;
  /** The text is a check: a workflow variable in command position must not be half run either. */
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

/** Turns each slot of a draft into the spelling that reads its value from a variable, where the slot stands. */
export class Rewrite {
  private readonly namesByValue = new Map<string, string>();

  constructor(
    private readonly draft: Draft,
    private readonly survey: Survey,
    private readonly options: ShellOptions,
  ) {}

  result(): { text: string; values: Variables } {
    const edits = this.draft.slots.flatMap((slot, index) => {
      const place = this.survey.places.get(index);
      if (place?.quoting === 'literal-heredoc') return [];
      return [{ start: slot.start, end: slot.end, text: place ? this.spell(slot, place) : this.unplaced(slot) }];
    });
    const heredocEdits = this.survey.literalHeredocs.flatMap((heredoc) => this.expandHeredoc(heredoc));
    let text = '';
    let copied = 0;
    for (const edit of [...edits, ...heredocEdits].sort((a, b) => a.start - b.start)) {
      if (edit.start < copied) throw new Failure("a reference cannot be part of a here-document's delimiter");
      text += this.draft.text.slice(copied, edit.start) + edit.text;
      copied = edit.end;
    }
    const values = new Map([...this.namesByValue].map(([value, name]) => [name, value]));
    return { text: text + this.draft.text.slice(copied), values };
  }

  private spell(slot: Slot, place: Place): string {
    const value = this.valueAt(slot, place);
    if (value === undefined) return slot.written;
    const isWholeAndBare = place.quoting === 'bare' && slot.closing !== '';
    // The shell expands `~/` and `{1..3}` before it expands variables.
    if (isWholeAndBare && isSimpleHomePath(value)) return `~/\${${this.nameOf(value.slice(2))}}`;
    if (isWholeAndBare && place.inBraceExpansion && isInteger(value)) return value.trim();
    const read = `${slot.opening}${this.nameOf(value)}${slot.closing}`;
    if (place.quoting === 'single') return `'"${read}"'`;
    return place.quoting === 'ansi-c' ? `'"${read}"$'` : read;
  }

  /** `undefined` when the slot is the shell's own business after all. */
  private valueAt(slot: Slot, place: Place): string | undefined {
    const isLiteral = place.quoting === 'single' || place.quoting === 'ansi-c' || place.quoting === 'literal-heredoc';
    const isJson = slot.fillsJsonMember && (isLiteral || place.quoting === 'heredoc');
    if (slot.kind === 'positional' && (place.inFunction || (isLiteral && !isJson))) return undefined;
    if (slot.kind === 'variable') {
      if (this.survey.assigned.has(slot.name ?? '')) return undefined;
      if (this.options.isCheck) guardCommand(slot, place);
      if (!isJson && !(place.quoting === 'bare' && isSimpleHomePath(slot.value))) return undefined;
    }
    guardSlot(slot, place, this.survey, this.options);
    return isJson ? escapeJson(slot.value) : slot.value;
  }

  private unplaced(slot: Slot): string {
    const { syntaxError } = this.survey;
    if (syntaxError && slot.kind !== 'variable') throw unparsable(slot.written, syntaxError);
    return slot.written;
  }

  /** Nothing expands under a quoted delimiter. So the whole body becomes one value, under a delimiter without quotes. */
  private expandHeredoc({ delimiter, body, closing, operator }: HereDoc): Edit[] {
    const untab = (text: string): string => (operator === '<<-' ? text.replace(/\n\t+/g, '\n') : text);
    const pieces = `\n${body.text}`.split(new RegExp(`\\$\\{#?${this.draft.prefix}(\\d+)_\\}?`));
    const filled = pieces.map((piece, position) => {
      if (position % 2 === 0) return untab(piece);
      const slot = this.draft.slots[Number(piece)] as Slot;
      const place = this.survey.places.get(Number(piece)) as Place;
      if (place.inEscapedBackticks) {
        throw new Failure(`cannot insert ${slot.written} into a quoted here-document inside backticks: use $( ) there`);
      }
      return this.valueAt(slot, place) ?? (slot.opening === '${#' ? `${slot.written}}` : slot.written);
    });
    const end = `${this.draft.prefix}end`;
    const content = filled.join('').slice(1, body.text.endsWith('\n') ? -1 : undefined);
    return [
      ...(delimiter ? [{ start: delimiter.pos, end: delimiter.end, text: end }] : []),
      { start: body.pos, end: closing?.end ?? body.end, text: `\${${this.nameOf(content)}}\n${end}` },
    ];
  }

  private nameOf(value: string): string {
    const name = this.namesByValue.get(value) ?? `${this.draft.prefix}${this.namesByValue.size + 1}`;
    this.namesByValue.set(value, name);
    return name;
  }
}
