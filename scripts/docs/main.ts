import { writeFileSync } from 'node:fs';
import { generatedPages } from './pages.ts';

for (const [path, generate] of Object.entries(generatedPages))
  writeFileSync(new URL(`../../docs/${path}`, import.meta.url), generate());
