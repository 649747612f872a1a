import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedPages } from '../scripts/docs/pages.ts';
import { catalog } from '../src/actions/catalog.ts';
import { rootKeysFor } from '../src/workflow/shapes/root.ts';
import { stepKeys } from '../src/workflow/shapes/step.ts';

const docs = join(import.meta.dirname, '../docs');
const pages = readdirSync(docs, { recursive: true }).filter((name) => name.endsWith('.md'));
const read = (page) => readFileSync(join(docs, page), 'utf8');
const prose = (page) => read(page).replace(/^(`{3,}).*?^\1$/gms, '');
const linksOf = (page) => prose(page).match(/(?<=\]\()(?!https?:)[^)]+/g) ?? [];
const anchorsOf = (page) =>
  prose(page)
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );

test.each(Object.keys(generatedPages))('%s is as `npm run docs` would write it', (page) => {
  expect(read(page)).toBe(generatedPages[page]());
});

test('every link leads to a file, and to a heading in it', () => {
  const broken = ['../README.md', '../CHANGELOG.md', ...pages].flatMap((page) =>
    linksOf(page).flatMap((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(docs, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('the index lists every page', () => {
  expect(pages.filter((page) => !linksOf('README.md').includes(page))).toEqual(['README.md']);
});

test.each(['from-dagu', 'reference/workflow-file'])(
  '%s.md lists every key that the loader refuses as unsupported',
  (page) => {
    const text = read(`${page}.md`);
    const section = text.split('\n## Unsupported\n')[1].split('\n## ')[0];
    const refused = [rootKeysFor(catalog), stepKeys]
      .flatMap(Object.entries)
      .flatMap(([key, shape]) => (shape.unsupported ? key : []));
    expect(refused).toContain('kubernetes');
    expect(refused.filter((key) => !section.includes(`\`${key}\``))).toEqual([]);
  },
);
