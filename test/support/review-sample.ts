// A small project, and three rounds of an agent's work on it.

const parse = `import type { Contact } from './contact.ts';

/** The columns that every file must have. Others are ignored. */
const COLUMNS = ['name', 'email', 'company'] as const;

export interface Parsed {
  contacts: Contact[];
  skipped: number[];
}

export function parseContacts(text: string): Parsed {
  const [header, ...rows] = text.split('\\n');
  const names = header.split(',');
  const positions = COLUMNS.map((column) => names.indexOf(column));
  const parsed: Parsed = { contacts: [], skipped: [] };

  for (const [index, row] of rows.entries()) {
    const cells = row.split(',');
    const [name, email, company] = positions.map((at) => cells[at]);
    if (isEmail(email)) parsed.contacts.push({ name, email, company });
    else parsed.skipped.push(index + 2);
  }
  return parsed;
}

function isEmail(text: string | undefined): text is string {
  return text !== undefined && /^[^@\\s]+@[^@\\s]+$/.test(text);
}
`;

const upload = `import { parseContacts } from '../import/parse.ts';
import type { Database } from '../database.ts';

const MAX_BYTES = 5_000_000;

export async function upload(request: Request, database: Database): Promise<Response> {
  const text = await request.text();
  if (text.length > MAX_BYTES) return new Response('Too large', { status: 413 });

  const { contacts, skipped } = parseContacts(text);
  await database.replaceContacts(contacts);
  return Response.json({ imported: contacts.length, skipped });
}
`;

const tests = `import { expect, test } from 'vitest';
import { parseContacts } from '../src/import/parse.ts';

test('reads the columns in any order', () => {
  const { contacts } = parseContacts('email,company,name\\na@example.com,Acme,A');
  expect(contacts).toEqual([{ name: 'A', email: 'a@example.com', company: 'Acme' }]);
});

test('reports the rows that it skips', () => {
  expect(parseContacts('name,email,company\\nA,nowhere,Acme').skipped).toEqual([2]);
});
`;

export const START = {
  'src/import/parse.ts': parse,
  'src/routes/upload.ts': upload,
  'test/parse.test.ts': tests,
  'test/legacy.test.ts': "import { test } from 'vitest';\n\ntest.todo('rejects a file with no rows');\n",
  'package-lock.json': '{\n  "lockfileVersion": 3,\n  "packages": {}\n}\n',
  'README.md': '# Contacts\n\nImports contacts from a CSV file.\n',
};

const parse1 = parse
  .replace(
    "  const [header, ...rows] = text.split('\\n');",
    "  if (text === '') return { contacts: [], skipped: [] };\n\n$&",
  )
  .replace("header.split(',');", "header.split(',').map((name) => name.trim());");

const parse2 = parse1
  .replace("import type { Contact } from './contact.ts';", "$&\nimport { MissingColumn } from './errors.ts';")
  .replace(
    "if (text === '') return",
    "// A spreadsheet saves an empty sheet as a byte order mark and a line break.\n  const content = text.replace(/^\\uFEFF/, '').trim();\n  if (content === '') return",
  )
  .replace("text.split('\\n')", 'content.split(/\\r?\\n/)')
  .replace(
    '  const parsed: Parsed',
    '  const missing = COLUMNS.find((column) => !names.includes(column));\n  if (missing) throw new MissingColumn(missing);\n$&',
  );

const tests1 = `${tests}
test('accepts an empty file', () => {
  expect(parseContacts('')).toEqual({ contacts: [], skipped: [] });
});
`;

const upload1 = upload.replace(
  'imported: contacts.length, skipped',
  'imported: contacts.length, skipped, empty: !text',
);

/** The files that each round writes; `null` deletes one. */
export const ROUNDS = [
  {
    'src/import/parse.ts': parse1,
    'src/routes/upload.ts': upload1,
    'test/parse.test.ts': tests1,
    'test/legacy.test.ts': null,
    'package-lock.json': '{\n  "lockfileVersion": 3,\n  "packages": { "node_modules/left-pad": {} }\n}\n',
  },
  {
    'src/import/parse.ts': parse2,
    'src/import/errors.ts':
      'export class MissingColumn extends Error {\n  constructor(readonly column: string) {\n    super(`The file has no "${column}" column.`);\n  }\n}\n',
    'test/parse.test.ts': tests1
      .replace(
        "test('accepts an empty file', () => {",
        "test.each(['', '\\n', '\\uFEFF\\r\\n'])('accepts the empty file %j', (text) => {",
      )
      .replace("parseContacts(''))", 'parseContacts(text))'),
  },
  {
    'src/routes/upload.ts': upload1.replace(
      '  await database.replaceContacts',
      '  // An empty upload must not wipe the address book.\n  if (contacts.length > 0) await database.replaceContacts',
    ),
  },
];

export const PLAN = `# Accept empty files

An upload with no rows fails with a \`TypeError\`. It should succeed and import nothing.

## Steps

1. Return early from \`parseContacts\` when there is no text.
2. Trim the names in the header.
   - Spreadsheets pad them with spaces.
3. Tell the caller that the file was empty.

| Input | Result |
|---|---|
| No bytes | No contacts |
| A header alone | No contacts |

\`\`\`sh
npm test -- parse
\`\`\`
`;

export const FEEDBACK_FORM =
  '{type: object, required: [feedback], properties: {feedback: {type: string, title: What should change?}}}';

export const WORKFLOW = `
working_dir: <root>/repo
harnesses: {agent: {binary: agent}}
steps:
  - id: implement
    action: harness.run
    with: {provider: agent, prompt: Make the importer accept empty files.}
  - id: check
    depends: implement
    run: |
      git diff base > "\${DAG_RUN_ARTIFACTS_DIR}/change.diff"
      printf ' \\033[32m✓\\033[0m test/parse.test.ts \\033[2m(3 tests)\\033[0m\\n\\n Tests \\033[1;32m3 passed\\033[0m (3)\\n' > "\${DAG_RUN_ARTIFACTS_DIR}/test.log"
  - id: review
    depends: check
    action: human.task
    with:
      prompt: |
        The importer now **accepts empty files**, and \`npm test\` passes.
        Complete the task to open a pull request, or request changes.
      artifacts: [change.diff, test.log]
      push_back: {rewind_to: implement, form: ${FEEDBACK_FORM}}
  - id: open_pr
    depends: review
    run: touch <root>/opened
`;

/** A checkout, and a stand-in agent that saves its nth prompt as `prompt.n`, does the nth round's work and commits it. */
export function installAgent(box, start = START, rounds = ROUNDS) {
  box.repository(start);
  for (const [index, files] of rounds.entries()) {
    const gone = Object.keys(files).filter((name) => files[name] === null);
    for (const name of Object.keys(files))
      if (!gone.includes(name)) box.write(`work/${index + 1}/${name}`, files[name]);
    box.write(`work/${index + 1}.gone`, gone.join('\n'));
  }
  box.program(
    'agent',
    `n=1; while test -e <root>/prompt.$n; do n=$((n + 1)); done
printf %s "$1" > <root>/prompt.$n
test $n != 1 || git tag base
test -d <root>/work/$n || exit 0
cp -R <root>/work/$n/. . && rm -f $(cat <root>/work/$n.gone) && git add -A && git commit -qm "Round $n"`,
  );
}
