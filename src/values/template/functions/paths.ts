import { type FunctionTable, fixed, text } from './signature.ts';

/** Go's `path` package. The `os` twins are the same wherever paths use `/`. */
export function pathFunctions(): FunctionTable {
  const base = fixed([text], ([path]) => path.split('/').findLast(Boolean) ?? (path === '' ? '.' : '/'));
  const dir = fixed([text], ([path]) => cleanPath(path.slice(0, path.lastIndexOf('/') + 1)));
  const clean = fixed([text], ([path]) => cleanPath(path));
  const ext = fixed([text], ([path]) =>
    path.lastIndexOf('.') > path.lastIndexOf('/') ? path.slice(path.lastIndexOf('.')) : '',
  );
  const isAbs = fixed([text], ([path]) => path.startsWith('/'));
  return { base, dir, clean, ext, isAbs, osBase: base, osDir: dir, osClean: clean, osExt: ext, osIsAbs: isAbs };
}

function cleanPath(path: string): string {
  const root = path.startsWith('/') ? '/' : '';
  const kept: string[] = [];
  for (const segment of path.split('/')) {
    if (segment === '' || segment === '.') continue;
    if (segment === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (segment !== '..' || root === '') kept.push(segment);
  }
  return root + kept.join('/') || '.';
}
