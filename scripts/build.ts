import { join } from 'node:path';
import { bundle } from './bundle.ts';
import { bundleWeb } from './bundle-web.ts';

const dist = join(import.meta.dirname, '..', 'dist');
await bundle(dist);
await bundleWeb(dist);
