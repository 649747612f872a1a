import { describeDatabase, keyAdvice, migrateHome } from '../../services/admin/migrate-home.ts';
import { Failure } from '../../values/failure.ts';
import type { Invocation } from '../invocation.ts';
import { print } from '../print/output.ts';

export async function migrate(call: Invocation): Promise<void> {
  const { settings } = call.host;
  const url = settings.databaseUrl;
  if (!url) throw new Failure('set REPRISE_DATABASE_URL, or database_url in config.yaml, to the database to copy into');
  const engine = await call.openEngine();
  const { copiedRuns, presentRuns, leftOut, tables } = await migrateHome(engine, url, (message) =>
    call.log('warn', message),
  );
  const before = (count: number): string => (count > 0 ? ` (${count} there already, left as it is)` : '');
  print(`Copied into ${describeDatabase(url)}:\n  runs: ${copiedRuns}${before(presentRuns)}`);
  for (const { table, copied, kept } of tables) if (copied + kept > 0) print(`  ${table}: ${copied}${before(kept)}`);
  const key = keyAdvice(settings);
  if (key) print(`Credentials of channels and webhooks are encrypted. Every other machine needs ${key}.`);
  if (leftOut.length > 0) throw new Failure(`some runs were not copied:\n  ${leftOut.join('\n  ')}`);
}
