import type { Command, SyntaxNode, Word } from 'unbash';

/** What surrounds a position in shell text. */
export interface Place {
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

type Placer = (child: SyntaxNode) => Place;

const ARITHMETIC_TEST = /^-(?:eq|ne|lt|le|gt|ge)$/;
const NAMING_COMMAND = /^(?:declare|typeset|local|readonly|export|unset|read)$/;
/** These run the word after their options as a command. */
const WRAPPER = /^(?:command|builtin|exec|env|nohup|nice|setsid|sudo|timeout|xargs)$/;
const WRAPPER_OPTION = /^"?(?:-|\d|\w+=)/;

/** How each child of `node` is placed. `filled` gives a word's text with its values in it. */
export function placeChildren(node: SyntaxNode, place: Place, filled: (word: Word) => string): Placer {
  const all =
    (change: Partial<Place>): Placer =>
    (): Place => ({ ...place, ...change });
  const arithmetic: Place = { ...place, role: 'arithmetic', subscriptOf: undefined };
  switch (node.type) {
    case 'Script':
      return () => ({
        quoting: 'bare',
        role: 'word',
        inFunction: place.inFunction,
        inEscapedBackticks: place.inEscapedBackticks || node.source !== undefined,
      });
    case 'Function':
      return all({ inFunction: true });
    case 'Command':
      return placeWords(node, place, filled);
    case 'DoubleQuoted':
    case 'LocaleString':
      return all({ quoting: 'double', ignoresSingleQuotes: false });
    case 'HereDocBody':
      return all({ quoting: 'heredoc' });
    case 'BraceExpansion':
      return all({ inBraceExpansion: true });
    case 'Default':
      return all({ ignoresSingleQuotes: place.quoting !== 'bare' });
    case 'Remove':
      return all({ role: 'word', ignoresSingleQuotes: false });
    case 'Replace':
      return all({ ignoresSingleQuotes: false });
    case 'Slice':
    case 'ArithmeticExpansion':
    case 'ArithmeticCommand':
      return () => arithmetic;
    case 'ArithmeticFor':
      return (child) => (child === node.body ? place : arithmetic);
    case 'ParameterExpansion':
      return (child) => (child === node.index ? { ...arithmetic, subscriptOf: node.parameter } : place);
    case 'Assignment':
      return (child) =>
        child === node.index ? { ...arithmetic, subscriptOf: node.name } : { ...place, assignedTo: node.name };
    case 'For':
      return (child) => (child.type === 'Word' ? { ...place, assignedTo: node.name.text } : place);
    case 'Word':
      return placeParts(node, place);
    case 'TestBinary':
      return () => (ARITHMETIC_TEST.test(node.operator) ? arithmetic : place);
    case 'TestUnary':
      return all(node.operator === '-v' ? { role: 'name' } : {});
    default:
      return () => place;
  }
}

/** In the array element `[key]=value`, the key is a subscript. */
function placeParts(word: Word, place: Place): Placer {
  const keyLength = place.assignedTo && word.text.startsWith('[') ? word.text.search(/\]\+?=/) : -1;
  return (part) =>
    part.pos < word.pos + keyLength ? { ...place, role: 'arithmetic', subscriptOf: place.assignedTo } : place;
}

function placeWords(command: Command, place: Place, filled: (word: Word) => string): Placer {
  const roles = new Map<SyntaxNode, Place['role']>();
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
  return (child) => ({ ...place, role: roles.get(child) ?? 'word' });
}
