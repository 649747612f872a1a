import { afterAll } from 'vitest';
import { openPostgresStore } from '../../src/store/postgres/open.ts';
import { Postgres } from '../support/postgres.ts';
import { searchContract } from '../support/search-contract.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());

let databases = 0;

searchContract(async () => {
  const name = `search${++databases}`;
  // As on most servers, text is not sorted by its bytes here.
  await postgres.query(`create database ${name} template template0 locale_provider icu icu_locale 'en-US'`);
  const url = postgres.url(name);
  return { open: () => openPostgresStore(url, 'home'), query: (sql) => postgres.query(sql, url) };
});
