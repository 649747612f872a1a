import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { catalog } from '../src/actions/catalog.ts';
import { rootKeysFor } from '../src/workflow/shapes/root.ts';
import { stepKeys } from '../src/workflow/shapes/step.ts';

test.each(['from-dagu', 'workflow-file'])('%s.md lists every key that the loader refuses as unsupported', (page) => {
  const text = readFileSync(new URL(`../docs/${page}.md`, import.meta.url), 'utf8');
  const section = text.split('\n## Unsupported\n')[1].split('\n## ')[0];
  const refused = [rootKeysFor(catalog), stepKeys].flatMap(Object.values).flatMap((shape) => shape.unsupported ?? []);
  expect(refused).toContain('container');
  expect(refused.filter((key) => !section.includes(`\`${key}\``))).toEqual([]);
});
