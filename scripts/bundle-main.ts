// The command is built as two files. `main.cjs` has what a plain run needs, as one flat script. `rest.txt` has every
// other chunk, end to end, and each is read and compiled when something first imports it.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type OnLoadResult, type OnResolveResult, type Plugin, transform } from 'esbuild';
import { bundleSqlite } from './bundle-sqlite.ts';
import { withStableShapes } from './stable-shapes.ts';

/** These, and all that they import outright, go into `main.cjs`. */
const EAGER_ENTRIES = [
  'src/cli/main.ts',
  'src/cli/commands/start.ts',
  'src/cli/commands/status.ts',
  'src/store/sqlite.ts',
];

/** Every command pays for loading what is in `main.cjs`, so no other library may slip into it. */
const EAGER_LIBRARIES = /node_modules\/(kysely|js-yaml|@noble\/hashes)\//;

/** The form of a script that `launcher/` runs through the code cache. */
const AS_FUNCTION = { banner: { js: '(function (module, require) {"use strict";' }, footer: { js: '})' } };

interface Chunk {
  readonly text: string;
  readonly source?: string;
  readonly inputs: readonly string[];
  readonly imports: readonly string[];
  readonly exports: readonly string[];
}

/** By the name that chunks import each other by. */
type Chunks = ReadonlyMap<string, Chunk>;

/** Returns the files that were bundled. */
export async function bundleMain(outDir: string, options: BuildOptions): Promise<string[]> {
  const splitting = { outdir: 'chunks', format: 'esm', splitting: true, supported: {}, write: false } as const;
  const { metafile, outputFiles = [] } = await build({ ...options, ...splitting, entryPoints: ['src/cli/main.ts'] });
  const chunks = new Map<string, Chunk>();
  for (const { path, text } of outputFiles) {
    const { entryPoint, inputs = {}, imports = [], exports = [] } = metafile?.outputs[`chunks/${basename(path)}`] ?? {};
    if (entryPoint && metafile?.inputs[entryPoint]?.format === 'cjs')
      throw new Error(`import() would give only a default export for ${entryPoint}; import it from a module of ours`);
    const outright = imports.filter(({ kind, external }) => kind === 'import-statement' && !external);
    chunks.set(nameOf(path), {
      text,
      source: entryPoint,
      inputs: Object.keys(inputs),
      exports,
      imports: outright.map((each) => nameOf(each.path)),
    });
  }

  const eager = new Set([...chunks].flatMap(([name, { source = '' }]) => (EAGER_ENTRIES.includes(source) ? name : [])));
  for (const name of eager) for (const imported of chunks.get(name)?.imports ?? []) eager.add(imported);
  const libraries = [...eager]
    .flatMap((name) => chunks.get(name)?.inputs ?? [])
    .filter((path) => path.includes('node_modules/'));
  const stray = libraries.find((path) => !EAGER_LIBRARIES.test(path));
  if (stray) throw new Error(`every command would load ${stray}; import it with import()`);
  const sqlite = await bundleSqlite(options);
  const lazy = [...chunks].flatMap(([name, { text }]) => (eager.has(name) ? [] : { name, text }));
  const rest = await writeRest(join(outDir, 'rest.txt'), [...lazy, ...sqlite], options);

  const { outputFiles: [main] = [] } = await build({
    ...options,
    stdin: { contents: entryText(new Map([...chunks].filter(([name]) => eager.has(name))), rest) },
    plugins: [fromMemory(chunks)],
    minifyIdentifiers: true,
    ...AS_FUNCTION,
    write: false,
  });
  writeFileSync(join(outDir, 'main.cjs'), withStableShapes(asAscii(main?.text ?? '')));
  return [...Object.keys(metafile?.inputs ?? {}), ...sqlite.flatMap(({ inputs }) => inputs)];
}

function nameOf(path: string): string {
  return `./${basename(path)}`;
}

/** Returns where each chunk begins in the file, and its length. */
async function writeRest(
  file: string,
  chunks: readonly { name: string; text: string }[],
  options: BuildOptions,
): Promise<Record<string, [number, number]>> {
  const { format, platform, target, supported, minifyWhitespace, lineLimit } = options;
  const places: Record<string, [number, number]> = {};
  let all = '';
  for (const { name, text } of chunks) {
    const { code } = await transform(text, { format, platform, target, supported, minifyWhitespace, lineLimit });
    const body = withStableShapes(asAscii(AS_FUNCTION.banner.js + code + AS_FUNCTION.footer.js));
    places[name] = [all.length, body.length];
    all += body;
  }
  writeFileSync(file, all);
  return places;
}

/** The exports of an eager chunk are gathered only if another asks for them. */
function entryText(eager: Chunks, rest: object): string {
  const chunks = [...eager].map(([name, { exports }], index) => ({
    statement: `import { ${exports.map((each) => `${each} as c${index}_${each}`)} } from '${name}';`,
    entry: `'${name}': () => ({ ${exports.map((each) => `get ${each}() { return c${index}_${each}; }`)} })`,
  }));
  return `${chunks.map(({ statement }) => statement).join('\n')}
module.exports = { eager: { ${chunks.map(({ entry }) => entry)} }, rest: ${JSON.stringify(JSON.stringify(rest))} };`;
}

function fromMemory(chunks: Chunks): Plugin {
  return {
    name: 'chunks',
    setup(builder): void {
      builder.onResolve(
        { filter: /^\.\// },
        ({ path, kind }): OnResolveResult =>
          kind === 'import-statement' ? { path, namespace: 'chunk' } : { path, external: true },
      );
      builder.onResolve({ filter: /^[^.]/ }, ({ path }): OnResolveResult => ({ path, external: true }));
      builder.onLoad(
        { filter: /./, namespace: 'chunk' },
        ({ path }): OnLoadResult => ({ contents: chunks.get(path)?.text }),
      );
    },
  };
}

/** esbuild leaves regular expressions as written, and one wide character makes V8 hold a whole source at twice the size. */
function asAscii(source: string): string {
  return source.replace(/[\u0080-\uffff]/g, (wide) => `\\u${wide.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
