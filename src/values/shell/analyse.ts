import type { Command, HereDoc, SyntaxNode, Word } from 'unbash';
import type { ShellTemplate } from './placeholders.ts';

/** The quoting and syntactic role of a position in shell text. */
export interface ShellContext {
  /** `heredoc` expands variables; `literal-heredoc` has a quoted delimiter. */
  readonly quoting: 'bare' | 'double' | 'single' | 'ansi-c' | 'heredoc' | 'literal-heredoc';
  /** `name`: the shell may read it as a variable's name, and so evaluate a subscript in it. */
  readonly role: 'word' | 'command' | 'arithmetic' | 'name';
  /** In `"${X:-'a'}"` the single quotes are plain characters. */
  readonly ignoresSingleQuotes?: boolean;
  readonly assignedTo?: string;
  readonly subscriptOf?: string;
  readonly inBraceExpansion?: boolean;
  readonly inFunction?: boolean;
  /** Inside backticks whose escapes the parser has undone, so that its offsets are not those of the text. */
  readonly inEscapedBackticks?: boolean;
}

type ChildContext = (child: SyntaxNode) => ShellContext;

const ARITHMETIC_TEST = /^-(?:eq|ne|lt|le|gt|ge)$/;
const NAMING_COMMAND = /^(?:declare|typeset|local|readonly|export|unset|read)$/;
/** These run the word after their options as a command. */
const WRAPPER = /^(?:command|builtin|exec|env|nohup|nice|setsid|sudo|timeout|xargs)$/;
const WRAPPER_OPTION = /^"?(?:-|\d|\w+=)/;

/** Returns a function that gives the context of each child of `node`. `filled` gives a word with its values. */
function childContexts(node: SyntaxNode, context: ShellContext, filled: (word: Word) => string): ChildContext {
  const all =
    (change: Partial<ShellContext>): ChildContext =>
    (): ShellContext => ({ ...context, ...change });
  const arithmetic: ShellContext = { ...context, role: 'arithmetic', subscriptOf: undefined };
  switch (node.type) {
    case 'Script':
      return () => ({
        quoting: 'bare',
        role: 'word',
        inFunction: context.inFunction,
        inEscapedBackticks: context.inEscapedBackticks || node.source !== undefined,
      });
    case 'Function':
      return all({ inFunction: true });
    case 'Command':
      return wordContexts(node, context, filled);
    case 'DoubleQuoted':
    case 'LocaleString':
      return all({ quoting: 'double', ignoresSingleQuotes: false });
    case 'HereDocBody':
      return all({ quoting: 'heredoc' });
    case 'BraceExpansion':
      return all({ inBraceExpansion: true });
    case 'Default':
      return all({ ignoresSingleQuotes: context.quoting !== 'bare' });
    case 'Remove':
      return all({ role: 'word', ignoresSingleQuotes: false });
    case 'Replace':
      return all({ ignoresSingleQuotes: false });
    case 'Slice':
    case 'ArithmeticExpansion':
    case 'ArithmeticCommand':
      return () => arithmetic;
    case 'ArithmeticFor':
      return (child) => (child === node.body ? context : arithmetic);
    case 'ParameterExpansion':
      return (child) => (child === node.index ? { ...arithmetic, subscriptOf: node.parameter } : context);
    case 'Assignment':
      return (child) =>
        child === node.index ? { ...arithmetic, subscriptOf: node.name } : { ...context, assignedTo: node.name };
    case 'For':
      return (child) => (child.type === 'Word' ? { ...context, assignedTo: node.name.text } : context);
    case 'Word':
      return partContexts(node, context);
    case 'TestBinary':
      return () => (ARITHMETIC_TEST.test(node.operator) ? arithmetic : context);
    case 'TestUnary':
      return all(node.operator === '-v' ? { role: 'name' } : {});
    default:
      return () => context;
  }
}

/** In the array element `[key]=value`, the key is a subscript. */
function partContexts(word: Word, context: ShellContext): ChildContext {
  const keyLength = context.assignedTo && word.text.startsWith('[') ? word.text.search(/\]\+?=/) : -1;
  return (part) =>
    part.pos < word.pos + keyLength ? { ...context, role: 'arithmetic', subscriptOf: context.assignedTo } : context;
}

function wordContexts(command: Command, context: ShellContext, filled: (word: Word) => string): ChildContext {
  const roles = new Map<SyntaxNode, ShellContext['role']>();
  const words = [command.name, ...command.args].filter((word) => word?.type === 'Word');
  let isWrapped = false;
  for (const word of words) {
    // What `command -v` looks up is not run.
    if (isWrapped && /^-[vV]$/.test(word.text)) break;
    const text = filled(word).trim();
    const isOption = WRAPPER_OPTION.test(word.text) || (WRAPPER_OPTION.test(text) && !/\s/.test(text));
    if (isWrapped && isOption) continue;
    roles.set(word, 'command');
    if (WRAPPER.test(word.text)) isWrapped = true;
    else if (text !== '') break;
  }
  const takesNames = NAMING_COMMAND.test(command.name?.text ?? '');
  words.forEach((word, index) => {
    const followsFlag = words[index - 1]?.text === '-v' && /^(?:printf|test|\[)$/.test(command.name?.text ?? '');
    if (followsFlag || (takesNames && !/^["']?\w+\+?=/.test(word.text))) roles.set(word, 'name');
  });
  return (child) => ({ ...context, role: roles.get(child) ?? 'word' });
}

/** What the shell parser found in the text. */
export interface ShellAnalysis {
  /** By placeholder index. One that is in a comment, escaped, or after a syntax error has no entry. */
  readonly contexts: Map<number, ShellContext>;
  /** The here-documents that have a quoted delimiter and hold a placeholder. */
  readonly literalHeredocs: HereDoc[];
  /** Variables that the text sets itself. */
  readonly assigned: Set<string>;
  /** Variables whose value the shell evaluates as arithmetic. */
  readonly evaluated: Set<string>;
  readonly associativeArrays: Set<string>;
  syntaxError?: string;
}

export async function analyseShell(template: ShellTemplate): Promise<ShellAnalysis> {
  const { parse, forEachChild } = await import('unbash');
  const analysis: ShellAnalysis = {
    contexts: new Map(),
    literalHeredocs: [],
    assigned: new Set(),
    evaluated: new Set(),
    associativeArrays: new Set(),
  };
  const marker = new RegExp(`\\$\\{#?${template.prefix}(\\d+)_\\}?`, 'g');
  const filled = (word: Word): string =>
    word.text.replace(marker, (_, placeholder) => template.placeholders[Number(placeholder)]?.value ?? '');
  const record = (text: string, context: ShellContext): boolean => {
    const found = [...text.matchAll(marker)];
    for (const [, placeholder] of found) analysis.contexts.set(Number(placeholder), context);
    return found.length > 0;
  };

  // A stack, not recursion: a long sum is a tree as deep as it is long.
  const pending: [SyntaxNode, ShellContext][] = [[parse(template.text), { quoting: 'bare', role: 'word' }]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, context] = next;
    noteVariables(node, context, analysis);
    if (node.type === 'Script') {
      analysis.syntaxError ??= node.errors?.[0]?.message;
    } else if (node.type === 'ParameterExpansion') {
      record(`\${${node.parameter}`, context);
    } else if (node.type === 'Unknown') {
      record(node.operator, { ...context, role: context.role === 'arithmetic' ? 'arithmetic' : 'name' });
    } else if (node.type === 'SingleQuoted') {
      record(node.text, context.ignoresSingleQuotes ? context : { ...context, quoting: 'single' });
    } else if (node.type === 'AnsiCQuoted') {
      record(node.text, context.ignoresSingleQuotes ? context : { ...context, quoting: 'ansi-c' });
    } else if (node.type === 'HereDoc' && node.delimiter?.quoted) {
      if (record(node.body.text, { ...context, quoting: 'literal-heredoc' })) analysis.literalHeredocs.push(node);
    }
    const contextOf = childContexts(node, context, filled);
    forEachChild(node, (child) => pending.push([child, contextOf(child)]));
  }
  return analysis;
}

function noteVariables(node: SyntaxNode, context: ShellContext, analysis: ShellAnalysis): void {
  if (node.type === 'Assignment') analysis.assigned.add(node.name);
  if (node.type === 'For') analysis.assigned.add(node.name.text);
  if (node.type === 'Command') noteDeclarations(node, analysis);
  if (context.role !== 'arithmetic') return;
  if (node.type === 'ParameterExpansion' && node.prefix !== '#') analysis.evaluated.add(node.parameter);
  if (node.type === 'SimpleExpansion') analysis.evaluated.add(node.text.slice(1));
  if (node.type === 'Literal' || ((node.type === 'Word' || node.type === 'ArithmeticWord') && !node.parts)) {
    for (const [name] of node.value.matchAll(/\w+/g)) analysis.evaluated.add(name);
  }
}

function noteDeclarations({ name, args }: Command, analysis: ShellAnalysis): void {
  if (!/^(?:declare|typeset|local|readonly|read)$/.test(name?.text ?? '')) return;
  const names = args.map((word) => (word.type === 'Assignment' ? word.name : word.text));
  const flags = names.filter((word) => word.startsWith('-')).join('');
  for (const variable of names) {
    analysis.assigned.add(variable);
    if (/[in]/.test(flags) && name?.text !== 'read') analysis.evaluated.add(variable);
    if (flags.includes('A')) analysis.associativeArrays.add(variable);
  }
}
