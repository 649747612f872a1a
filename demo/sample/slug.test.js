import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from './slug.js';

test('joins words with hyphens', () => {
  assert.equal(slugify('Hello, Loop World!'), 'hello-loop-world');
});
