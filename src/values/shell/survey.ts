import type { Command, HereDoc, SyntaxNode, Word } from 'unbash';
import type { Draft } from './draft.ts';
import { type Place, placeChildren } from './place.ts';

/** What parsing a draft shows. */
export interface Survey {
  /** By slot. One that has none is in a comment, is escaped, or lies past a syntax error. */
  readonly places: Map<number, Place>;
  /** Those that hold a slot, with a quoted delimiter. */
  readonly literalHeredocs: HereDoc[];
  /** Variables that the text sets itself. */
  readonly assigned: Set<string>;
  /** Variables whose value the shell evaluates as arithmetic. */
  readonly evaluated: Set<string>;
  readonly associativeArrays: Set<string>;
  syntaxError?: string;
}

export async function surveyDraft(draft: Draft): Promise<Survey> {
  const { parse, forEachChild } = await import('unbash');
  const survey: Survey = {
    places: new Map(),
    literalHeredocs: [],
    assigned: new Set(),
    evaluated: new Set(),
    associativeArrays: new Set(),
  };
  const placeholder = new RegExp(`\\$\\{#?${draft.prefix}(\\d+)_\\}?`, 'g');
  const filled = (word: Word): string =>
    word.text.replace(placeholder, (_, slot) => draft.slots[Number(slot)]?.value ?? '');
  const record = (text: string, place: Place): boolean => {
    const found = [...text.matchAll(placeholder)];
    for (const [, slot] of found) survey.places.set(Number(slot), place);
    return found.length > 0;
  };

  // A stack, not recursion: a long sum is a tree as deep as it is long.
  const pending: [SyntaxNode, Place][] = [[parse(draft.text), { quoting: 'bare', role: 'word' }]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, place] = next;
    noteVariables(node, place, survey);
    if (node.type === 'Script') {
      survey.syntaxError ??= node.errors?.[0]?.message;
    } else if (node.type === 'ParameterExpansion') {
      record(`\${${node.parameter}`, place);
    } else if (node.type === 'Unknown') {
      record(node.operator, { ...place, role: place.role === 'arithmetic' ? 'arithmetic' : 'name' });
    } else if (node.type === 'SingleQuoted') {
      record(node.text, place.ignoresSingleQuotes ? place : { ...place, quoting: 'single' });
    } else if (node.type === 'AnsiCQuoted') {
      record(node.text, place.ignoresSingleQuotes ? place : { ...place, quoting: 'ansi-c' });
    } else if (node.type === 'HereDoc' && node.delimiter?.quoted) {
      if (record(node.body.text, { ...place, quoting: 'literal-heredoc' })) survey.literalHeredocs.push(node);
    }
    const placeOf = placeChildren(node, place, filled);
    forEachChild(node, (child) => pending.push([child, placeOf(child)]));
  }
  return survey;
}

function noteVariables(node: SyntaxNode, place: Place, survey: Survey): void {
  if (node.type === 'Assignment') survey.assigned.add(node.name);
  if (node.type === 'For') survey.assigned.add(node.name.text);
  if (node.type === 'Command') noteDeclarations(node, survey);
  if (place.role !== 'arithmetic') return;
  if (node.type === 'ParameterExpansion' && node.prefix !== '#') survey.evaluated.add(node.parameter);
  if (node.type === 'SimpleExpansion') survey.evaluated.add(node.text.slice(1));
  if (node.type === 'Literal' || ((node.type === 'Word' || node.type === 'ArithmeticWord') && !node.parts)) {
    for (const [name] of node.value.matchAll(/\w+/g)) survey.evaluated.add(name);
  }
}

function noteDeclarations({ name, args }: Command, survey: Survey): void {
  if (!/^(?:declare|typeset|local|readonly|read)$/.test(name?.text ?? '')) return;
  const names = args.map((word) => (word.type === 'Assignment' ? word.name : word.text));
  const flags = names.filter((word) => word.startsWith('-')).join('');
  for (const variable of names) {
    survey.assigned.add(variable);
    if (/[in]/.test(flags) && name?.text !== 'read') survey.evaluated.add(variable);
    if (flags.includes('A')) survey.associativeArrays.add(variable);
  }
}
