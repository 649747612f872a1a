import manifest from '../../../package.json' with { type: 'json' };
import { print } from '../print/output.ts';

export async function version(): Promise<void> {
  print(manifest.version);
}
