import { messageOf } from '../../../values/failure.ts';
import type { Attempt } from '../../action.ts';
import { resolvePath } from '../../paths.ts';
import { execute } from '../drivers/connection.ts';
import type { ImportInputs, ImportOptions } from '../inputs.ts';
import { readText } from '../read-text.ts';
import { commit, failWith, report, withConnection } from '../session.ts';
import type { Dialect } from '../text/tokens.ts';
import { csvRows } from './csv-rows.ts';
import { Inserts } from './inserts.ts';
import { jsonlRows } from './jsonl-rows.ts';
import { type Row, Table } from './table.ts';

type Counts = Record<'rows_read' | 'rows_imported' | 'rows_skipped' | 'batch_count', number>;

export async function runImport(dialect: Dialect, inputs: ImportInputs, attempt: Attempt): Promise<void> {
  const options = inputs.import;
  const startedAt = new Date();
  const counts: Counts = { rows_read: 0, rows_imported: 0, rows_skipped: 0, batch_count: 0 };
  try {
    await withConnection(dialect, inputs, attempt, async (connection, signal) => {
      const table = await Table.describe(options.table, connection, dialect);
      const inserts = new Inserts(table, options, dialect);
      for await (const batch of inserts.batches(chosenRows(table, options, counts, { ...attempt, signal }))) {
        const statement = inserts.statement(batch);
        if (options.dry_run) continue;
        const context = `failed to insert batch (lines ${batch[0]?.line} to ${batch.at(-1)?.line})`;
        const { affected } = await execute(connection, statement).catch(failWith(context));
        // A view's triggers insert rows that are not counted as affected.
        const imported = options.on_conflict === 'error' ? batch.length : affected;
        counts.rows_imported += imported;
        counts.rows_skipped += batch.length - imported;
        counts.batch_count++;
      }
      await commit(connection, inputs);
    });
    report(attempt, startedAt, { ...counts, status: 'completed' });
  } catch (error) {
    if (inputs.transaction) counts.rows_imported = 0;
    report(attempt, startedAt, { ...counts, status: 'failed', error: attempt.mask(messageOf(error)) });
    throw error;
  }
}

async function* chosenRows(table: Table, options: ImportOptions, counts: Counts, attempt: Attempt): AsyncIterable<Row> {
  const text = readText(resolvePath(options.input_file, attempt), attempt.signal);
  const format = options.format ?? formatOf(options.input_file);
  const rows =
    format === 'jsonl'
      ? jsonlRows(text, table, options)
      : csvRows(text, table, options, { delimiter: format === 'tsv' ? '\t' : ',', notice: attempt.notice });
  let skipped = 0;
  try {
    for await (const read of rows) {
      if (skipped++ < options.skip_rows) {
        counts.rows_skipped++;
        continue;
      }
      yield read();
      if (++counts.rows_read === options.max_rows) return;
    }
  } finally {
    await text.return(undefined);
  }
}

function formatOf(path: string): ImportOptions['format'] {
  if (/\.(?:jsonl|ndjson|json)$/i.test(path)) return 'jsonl';
  return /\.tsv$/i.test(path) ? 'tsv' : 'csv';
}
