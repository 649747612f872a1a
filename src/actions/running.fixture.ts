import { mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import type { JsonObject } from '../values/json.ts';
import type { Action, Attempt } from './action.ts';
import { testAttempt } from './attempt.fixture.ts';
import { catalog } from './catalog.ts';

export function action(name: string) {
  expect(catalog.has(name), name).toBe(true);
  return catalog.get(name) as Action;
}

/** Runs an action, and returns its stdout. */
export async function printed(name: string, inputs: JsonObject, overrides: Partial<Attempt> = {}) {
  const attempt = testAttempt(overrides);
  await action(name).run(inputs, attempt);
  return attempt.out();
}

/** Runs an action whose stdout must be one line of JSON, and returns that. */
export async function reported(name: string, inputs: JsonObject, overrides: Partial<Attempt> = {}) {
  const text = await printed(name, inputs, overrides);
  expect(text).toMatch(/^[^\n]+\n$/);
  return JSON.parse(text);
}

/** Files by path: a path that ends in `/` is a directory, and content that starts with `-> ` is a symlink. */
export type Tree = Record<string, string>;

export function plant(root: string, tree: Tree) {
  for (const [name, content] of Object.entries(tree)) {
    const path = join(root, name);
    mkdirSync(name.endsWith('/') ? path : dirname(path), { recursive: true });
    if (content.startsWith('-> ')) symlinkSync(content.slice(3), path);
    else if (!name.endsWith('/')) writeFileSync(path, content);
  }
  return root;
}

/** What `plant` would need to make this directory. */
export function treeOf(root: string, prefix = ''): Tree {
  const entries = readdirSync(join(root, prefix), { withFileTypes: true });
  if (prefix && entries.length === 0) return { [prefix]: '' };
  const parts = entries.map((entry) => {
    const name = prefix + entry.name;
    if (entry.isDirectory()) return treeOf(root, `${name}/`);
    const path = join(root, name);
    return { [name]: entry.isSymbolicLink() ? `-> ${readlinkSync(path)}` : readFileSync(path, 'utf8') };
  });
  return Object.assign({}, ...parts);
}

export const maskHunter2 = (text: string) => text.replaceAll('hunter2', '*******');
