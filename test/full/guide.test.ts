import { afterAll } from 'vitest';
import { followPage } from '../support/guide.ts';
import { testOn } from '../support/machines.ts';
import { Postgres } from '../support/postgres.ts';

const postgres = await Postgres.create();
afterAll(() => postgres.remove());
const test = testOn(postgres);

test("the guide's page on machines works as written", ({ machines }) => followPage(machines.desk, 'machines'));
