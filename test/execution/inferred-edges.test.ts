import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';

test("a step of a loop body waits for the sibling whose output it reads, and gets its own item's", async ({ box }) => {
  await box.start(`steps:
  - foreach:
      items: [a, b]
      steps:
        - {id: use, run: 'echo "\${foreach.item} \${steps.make.outputs.file}" >> <root>/tally'}
        - {id: make, run: 'echo "file=\${foreach.item}.txt" >> "$DAGU_OUTPUT_FILE"', outputs: [{name: file}]}`);
  expect(box.lines('tally').sort()).toEqual(['a a.txt', 'b b.txt']);
});
