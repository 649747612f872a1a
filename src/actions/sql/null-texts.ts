/** What means NULL in a CSV file, unless it is quoted. */
export const NULL_TEXTS: ReadonlySet<string> = new Set(['', 'NULL', 'null', '\\N']);
