// Fails unless the folders of `src/` import each other as docs/architecture.md says.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

/** A folder may import only from the rows above its own. */
const LAYERS = [
  ['values'],
  ['workflow'],
  ['director'],
  ['run'],
  ['testing'],
  ['settings'],
  ['process'],
  ['models'],
  ['store'],
  ['workspace'],
  ['forge'],
  ['actions'],
  ['notify'],
  ['runtime'],
  ['cluster'],
  ['services'],
  ['scheduler', 'api'],
  ['mcp'],
  ['http'],
  ['cli'],
  ['launcher'],
];

/** These reach the store only through `services/`. */
const INTERFACES = /^(api|cli|http|mcp|scheduler)\//;

interface Import {
  readonly from: string;
  readonly to: string;
}

const root = join(import.meta.dirname, '../src');
const sources = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((file) =>
  /(?<!\.test|\.fixture)\.ts$/.test(file),
);

function readImports(): Import[] {
  return sources.flatMap((from) =>
    Array.from(
      readFileSync(join(root, from), 'utf8').matchAll(/(?:from |import |import\(\s*)'(\.[^']+\.ts)'/g),
      (match) => ({
        from,
        to: relative(root, join(root, dirname(from), match[1] ?? '')),
      }),
    ),
  );
}

function layerProblems(imports: readonly Import[]): string[] {
  const folderOf = (file: string): string => file.split('/')[0] ?? '';
  const layerOf = (file: string): number => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));
  return imports
    .filter(({ from, to }) => folderOf(from) !== folderOf(to) && !(layerOf(to) >= 0 && layerOf(to) < layerOf(from)))
    .map(({ from, to }) => `${from} imports ${to}, which is not in a layer above it`);
}

function storeProblems(imports: readonly Import[]): string[] {
  const importers = imports.filter(({ to }) => /^(store|runtime\/journal)\//.test(to)).map(({ from }) => from);
  const usesProperty = (file: string): boolean =>
    /\.store\b|[{,]\s*store\s*[,:}]/.test(readFileSync(join(root, file), 'utf8'));
  return sources
    .filter((file) => INTERFACES.test(file) && (importers.includes(file) || usesProperty(file)))
    .map((file) => `${file} uses the store or the journal; it should call a function of services/`);
}

/** The two folders, side by side in one parent, between which the import goes. */
function siblingsOf({ from, to }: Import): Import | undefined {
  const [source, target] = [dirname(from).split('/'), dirname(to).split('/')];
  const depth = source.findIndex((name, index) => name !== target[index]);
  if (depth < 0 || depth >= target.length) return undefined;
  return { from: source.slice(0, depth + 1).join('/'), to: target.slice(0, depth + 1).join('/') };
}

function circleProblems(imports: readonly Import[]): string[] {
  const edges = new Map<string, Map<string, Import>>();
  for (const each of imports) {
    const folders = siblingsOf(each);
    if (folders) edges.set(folders.from, (edges.get(folders.from) ?? new Map()).set(folders.to, each));
  }
  const problems: string[] = [];
  const visited = new Set<string>();
  const visit = (folder: string, path: readonly (Import & { readonly folder: string })[]): void => {
    const start = path.findIndex((step) => step.folder === folder);
    const circle = path.slice(start).map(({ from, to }) => `\n  ${from} imports ${to}`);
    if (start >= 0) problems.push(`folders import each other in a circle:${circle.join('')}`);
    if (visited.has(folder)) return;
    visited.add(folder);
    for (const [target, example] of edges.get(folder) ?? []) visit(target, [...path, { ...example, folder }]);
  };
  for (const folder of edges.keys()) visit(folder, []);
  return problems;
}

const imports = readImports();
const problems = [...layerProblems(imports), ...storeProblems(imports), ...circleProblems(imports)];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
