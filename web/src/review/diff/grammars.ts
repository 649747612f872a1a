import { useEffect, useState } from 'react';
import type { Refractor, Syntax } from 'refractor/core';

type Load = () => Promise<{ default: Syntax }>;

/** Each grammar is a file of its own, fetched when a file first needs it. */
const GRAMMARS: [endings: string, load: Load][] = [
  ['sh bash zsh', () => import('refractor/bash')],
  ['c h', () => import('refractor/c')],
  ['cc cpp cxx hpp hh', () => import('refractor/cpp')],
  ['cs', () => import('refractor/csharp')],
  ['css', () => import('refractor/css')],
  ['dart', () => import('refractor/dart')],
  ['diff patch', () => import('refractor/diff')],
  ['dockerfile', () => import('refractor/docker')],
  ['ex exs', () => import('refractor/elixir')],
  ['go', () => import('refractor/go')],
  ['graphql gql', () => import('refractor/graphql')],
  ['tf hcl', () => import('refractor/hcl')],
  ['ini cfg', () => import('refractor/ini')],
  ['java', () => import('refractor/java')],
  ['json jsonc', () => import('refractor/json')],
  ['js jsx mjs cjs', () => import('refractor/jsx')],
  ['kt kts', () => import('refractor/kotlin')],
  ['lua', () => import('refractor/lua')],
  ['makefile mk', () => import('refractor/makefile')],
  ['md markdown', () => import('refractor/markdown')],
  ['html htm xml svg vue svelte', () => import('refractor/markup')],
  ['php', () => import('refractor/php')],
  ['proto', () => import('refractor/protobuf')],
  ['py pyi', () => import('refractor/python')],
  ['rb gemfile rakefile', () => import('refractor/ruby')],
  ['rs', () => import('refractor/rust')],
  ['scala', () => import('refractor/scala')],
  ['scss', () => import('refractor/scss')],
  ['sql', () => import('refractor/sql')],
  ['swift', () => import('refractor/swift')],
  ['toml', () => import('refractor/toml')],
  ['tsx', () => import('refractor/tsx')],
  ['ts mts cts', () => import('refractor/typescript')],
  ['yaml yml', () => import('refractor/yaml')],
];

export type Highlighter = (text: string) => ReturnType<Refractor['highlight']>;

/** Nothing until the grammar has loaded, and for a file that has none. */
export function useHighlighter(path: string): Highlighter | undefined {
  const [loaded, setLoaded] = useState<{ highlighter: Highlighter }>();
  useEffect(() => {
    const ending = path.toLowerCase().split(/[./]/).at(-1) ?? '';
    const [, load] = GRAMMARS.find(([endings]) => endings.split(' ').includes(ending)) ?? [];
    if (!load) return;
    Promise.all([import('refractor/core'), load()]).then(
      ([{ refractor }, { default: syntax }]) => {
        refractor.register(syntax);
        setLoaded({ highlighter: (text) => refractor.highlight(text, syntax.displayName) });
      },
      // The code reads well enough without colours.
      () => undefined,
    );
  }, [path]);
  return loaded?.highlighter;
}
