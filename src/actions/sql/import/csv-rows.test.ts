import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureOf, temporaryDirectory } from '../../attempt.fixture.ts';
import { importInputs } from '../inputs.ts';
import { readText } from '../read-text.ts';
import { csvRows } from './csv-rows.ts';
import { Table } from './table.ts';

const types = { id: 'integer', name: 'text', price: 'numeric(9,3)', day: 'date' };
const table = new Table(
  '"t"',
  Object.entries(types).map(([name, type]) => ({ name, type, isKey: false })),
);
const CLEAN = 'id,name,price\n1,Zoë,1.5\n2,,-3\n';

async function read(content, more = {}) {
  const path = join(temporaryDirectory(), 'in.csv');
  writeFileSync(path, content);
  const options = importInputs.import.read({ input_file: path, table: 't', ...more });
  const text = readText(path, new AbortController().signal);
  const rows = [];
  for await (const row of csvRows(text, table, options, { delimiter: ',', notice() {} })) rows.push(row());
  return rows.map(({ columns, values }) => Object.fromEntries(columns.map(({ name }, at) => [name, values[at]])));
}

const columns = ['id', 'name', 'price'];

test.each([
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['UTF-16 and tabs', Buffer.from(`\ufeff${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
  ['semicolons', `sep=;\n${CLEAN.replaceAll(',', ';')}`],
  ['a title and empty rows', `Name,,\nPrices, 2026\n\n${CLEAN},,\n\n`],
  ['spaces after commas', CLEAN.replaceAll(',', ', ')],
  ['capitals and an empty column', CLEAN.replace('id,name', 'ID,Name ').replaceAll('\n', ',\n')],
  ['other names', `Prices;;\n${CLEAN.replace('id,name,price', 'a,b,c').replaceAll(',', ';')}`, { columns }],
  ['a blank name', CLEAN.replace('id,name,price', ',b,c'), { columns }],
  ['more columns', 'x,price,name,id\na,1.5,Zoë,1\nb,-3,,2', { columns }],
  ['no header', '1;Zoë;1.5\n2;;-3', { columns, has_header: false }],
])('a file with %s gives the same rows', async (_, content, options = {}) => {
  expect(await read(content, options)).toEqual([
    { id: '1', name: 'Zoë', price: '1.5' },
    { id: '2', name: null, price: '-3' },
  ]);
});

test.each([
  [Buffer.from(CLEAN, 'latin1'), 'is not UTF-8 text'],
  ['id,nmae\n1,a', '"t" has no column "nmae"'],
  ['id,name\n1,"a\r\nb"\n2', 'line 4: it has 1 field(s)'],
  ['id,name\n1,a,b', 'field 3, "b", has no column'],
  ['id,name\n1,"a', 'Quote Not Closed'],
  ['id,name\n1,"a\n2,"b"\n', 'line 2: a quote opens a field'],
  ['id;price\n1;1,5', '"1,5" in the column price is not a plain number'],
  ['id;price\n1;1.500', 'may have a thousands separator'],
  ['id,day\n1,01/02/2026', 'write YYYY-MM-DD'],
  ['id,day\n1,46024', 'write YYYY-MM-DD'],
  ['id,price\n1,NaN', 'is not a plain number'],
  [CLEAN, 'in another order', { columns: ['name', 'id', 'price'] }],
  [CLEAN + CLEAN, 'line 4: it repeats the header'],
  ['', 'the file is empty'],
])('a fault is named: %#', async (content, message, options = {}) => {
  expect(await failureOf(read(content, options))).toContain(message);
});

test('a quoted field is text where its column can hold that, unless null_values lists it', async () => {
  const content = 'name,price,day\n"null","","NULL"\n"",2,\nnull,1,\n"","",""\n';
  const rest = { price: null, day: null };
  expect(await read(content)).toEqual([
    { name: 'null', ...rest },
    { name: '', price: '2', day: null },
    { name: null, price: '1', day: null },
  ]);
  expect(await read('x,y,name\n"a,""b"" c",5" disk,"NULL"\n"c,","",NULL\n', { columns: ['name'] })).toEqual([
    { name: 'NULL' },
    { name: null },
  ]);
  expect(await read('"id","name"\n"1",""\n', { null_values: [''] })).toEqual([{ id: '1', name: null }]);
});

test('quotes that are text stay text', async () => {
  const rows = await read('name\r\n5" disk\r\n"Big" Zoë\r\n"""Hé""\r\nthere"\r\n');
  expect(rows.map(({ name }) => name)).toEqual(['5" disk', '"Big" Zoë', '"Hé"\r\nthere']);
});
