import { expect, test } from 'vitest';
import { findCommands } from './find-commands.ts';
import { isManifest } from './project-files.ts';

function found(files) {
  const texts = new Map(Object.entries(files).filter(([name]) => isManifest(name)));
  const { setup, checks } = findCommands({ names: Object.keys(files), texts });
  return [setup, checks].map((each) => each.unclear ?? each.map(({ command }) => command).join(' ; '));
}

const node = (fields = {}) => ({ 'package.json': JSON.stringify({ scripts: { test: 'vitest' }, ...fields }) });
const pip = 'python3 -m venv .venv && .venv/bin/python -m pip install';
const pytest = '.venv/bin/python -B -m pytest';

test.for([
  [{}, '', ''],
  [node(), '', 'npm test'],
  [node({ devDependencies: { vitest: '4' } }), 'npm install', 'npm test'],
  [{ ...node(), 'package-lock.json': '' }, 'npm ci', 'npm test'],
  [{ ...node(), 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm test'],
  [{ ...node(), 'yarn.lock': '' }, 'yarn install --frozen-lockfile', 'yarn test'],
  [{ ...node(), 'yarn.lock': '', '.yarnrc.yml': '' }, 'yarn install --immutable', 'yarn test'],
  [{ ...node(), 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
  [
    { ...node({ packageManager: 'yarn@4.1.0' }), 'yarn.lock': '', 'package-lock.json': '' },
    'yarn install --immutable',
    'yarn test',
  ],
  [node({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }), '', ''],
  [node({ scripts: { test: 'react-scripts test' } }), '', 'CI=true npm test'],
  [node({ scripts: { test: 'jest --watchAll=false --watchman' } }), '', 'npm test'],
  [{ 'package.json': '[]' }, '', ''],
  [{ 'Cargo.toml': '' }, 'cargo fetch', 'cargo test'],
  [{ 'go.mod': '', ...node(), 'package-lock.json': '' }, 'npm ci ; go mod download', 'npm test ; go test ./...'],
  [{ 'go.mod': '', Makefile: 'lint test: build\r\n\tgo test\r\n' }, 'go mod download', 'make test'],
  [{ Makefile: 'check::\n\t./run\n' }, '', 'make check'],
  [{ Makefile: '.PHONY: test\n# test: later\ntest := 1\ntest ::= 2\nunit-test:\n\techo test: ok\n' }, '', ''],
  [{ 'requirements.txt': 'flask\n', tests: '' }, `${pip} -r requirements.txt pytest`, pytest],
  [
    { 'requirements.txt': 'django\n', 'manage.py': '' },
    `${pip} -r requirements.txt`,
    '.venv/bin/python -B manage.py test',
  ],
  [{ 'setup.py': '' }, `${pip} -e .`, ''],
  [
    {
      'pyproject.toml':
        '[project]\r\n[project.optional-dependencies]\r\ndocs = []\r\nqa = [\r\n  "pytest>=8",\r\n]\r\n',
    },
    `${pip} -e '.[qa]' pytest`,
    pytest,
  ],
  [{ 'pyproject.toml': '[dependency-groups]\ndev = ["pytest"]\n', 'uv.lock': '' }, 'uv sync --frozen', pytest],
  [
    { 'pyproject.toml': '[dependency-groups]\nqa = ["pytest"]\n', 'uv.lock': '' },
    'uv sync --frozen --group qa',
    pytest,
  ],
  [{ 'pyproject.toml': '[project]\n', 'uv.lock': '', tests: '' }, 'uv sync --frozen && uv pip install pytest', pytest],
  [
    { 'pyproject.toml': '[tool.poetry.group.dev.dependencies]\npytest = "^8"\n' },
    'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install',
    pytest,
  ],
  // Neither a linter's settings nor the needs of a few scripts make these the tests of a Python project.
  [{ 'pyproject.toml': '[tool.ruff]\n', 'Cargo.toml': '', tests: '' }, 'cargo fetch', 'cargo test'],
  [{ 'requirements.txt': 'mkdocs\n', ...node(), test: '' }, '', 'npm test'],
])('%j is set up with %j and checked with %j', ([files, setup, checks]) => {
  expect(found(files)).toEqual([setup, checks]);
});

test('what the files do not settle is not guessed', () => {
  const rivals = 'there are lock files of several package managers (package-lock.json, yarn.lock)';
  expect(found({ ...node(), 'yarn.lock': '', 'package-lock.json': '' })).toEqual([rivals, rivals]);
  expect(found({ 'package.json': '{"scripts": {},}' })[1]).toMatch(/^package.json is not JSON/);
  expect(found(node({ scripts: { test: 'jest --watch' } }))[1]).toContain('watches for changes');
});
