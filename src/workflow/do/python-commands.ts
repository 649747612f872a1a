import { type FoundCommand, type ProjectFiles, REQUIREMENTS, type ToolchainCommands } from './project-files.ts';

// Every installer is made to put its environment in `.venv`, so that it goes when the workspace does.
const PYTHON = '.venv/bin/python';

/** With `-B` it writes no bytecode, which would be part of the change where git does not ignore it. */
const TESTER = `${PYTHON} -B`;

const PYTEST_REQUIREMENT = /(^|["'])\s*pytest\b(?![.:])/;

/** Beside another toolchain, Python often only builds the docs, so it counts only if it names its test runner. */
export function pythonCommands(files: ProjectFiles, isAlone: boolean): ToolchainCommands {
  const { names, texts } = files;
  const manifest = names.find((name) => /^(pyproject\.toml|setup\.py)$/.test(name) || REQUIREMENTS.test(name));
  if (!manifest) return {};
  const configured = names.find((name) => name === 'pytest.ini' || name === 'conftest.py');
  const mentioned = [...texts].find(([name, text]) => name !== 'package.json' && /^[^#\n]*pytest/m.test(text))?.[0];
  const usesPytest = configured ?? mentioned;
  if (!usesPytest && names.includes('manage.py'))
    return { setup: installCommand(files, false), test: { command: `${TESTER} manage.py test`, source: 'manage.py' } };
  if (!usesPytest && !isAlone) return {};
  // pytest runs unittest's tests too, while `unittest` finds none of pytest's, and before Python 3.12 then passes.
  const source = usesPytest ?? names.find((name) => /^(tests?|test_.*\.py|.*_test\.py)$/.test(name));
  const setup = installCommand(files, source !== undefined);
  return { setup, test: setup && source ? { command: `${TESTER} -m pytest`, source } : undefined };
}

function installCommand({ names, texts }: ProjectFiles, needsPytest: boolean): FoundCommand | undefined {
  const pyproject = texts.get('pyproject.toml') ?? '';
  const declared = listWithPytest(pyproject);
  const extra = declared?.table === 'project.optional-dependencies' ? declared.key : undefined;
  const group = declared?.table === 'dependency-groups' ? declared.key : undefined;
  const found = (source: string, ...commands: (string | false)[]): FoundCommand => ({
    command: commands.filter(Boolean).join(' && '),
    source,
  });
  const lacksPytest = needsPytest && !declared;

  if (names.includes('uv.lock')) {
    const chosen = extra ? ` --extra ${extra}` : group && group !== 'dev' ? ` --group ${group}` : '';
    return found('uv.lock', `uv sync --frozen${chosen}`, lacksPytest && 'uv pip install pytest');
  }
  if (names.includes('poetry.lock') || /^\[tool\.poetry[.\]]/m.test(pyproject)) {
    const install = `POETRY_VIRTUALENVS_IN_PROJECT=true poetry install${extra ? ` --extras ${extra}` : ''}`;
    const source = names.includes('poetry.lock') ? 'poetry.lock' : 'pyproject.toml';
    return found(source, install, lacksPytest && `${PYTHON} -m pip install pytest`);
  }
  // Projects in other languages have a pyproject.toml too, for a tool's settings alone.
  const definition = /^\[(project|build-system)\]/m.test(pyproject) ? 'pyproject.toml' : 'setup.py';
  const isPackage = names.includes(definition);
  const requirements = names.filter((name) => REQUIREMENTS.test(name));
  const source = isPackage ? definition : requirements[0];
  if (!source) return undefined;
  const wanted = [
    ...requirements.map((name) => `-r ${name}`),
    ...(isPackage ? [extra ? `-e '.[${extra}]'` : '-e .'] : []),
    ...(needsPytest ? ['pytest'] : []),
  ];
  return found(source, 'python3 -m venv .venv', `${PYTHON} -m pip install ${wanted.join(' ')}`);
}

/** The table and key of pyproject.toml under which pytest is required. */
function listWithPytest(pyproject: string): { readonly table: string; readonly key: string } | undefined {
  let [table, key] = ['', ''];
  for (const written of pyproject.split('\n')) {
    const line = written.split('#', 1)[0] ?? '';
    table = /^\s*\[([\w.-]+)\]\s*$/.exec(line)?.[1] ?? table;
    key = /^\s*["']?([\w.-]+)["']?\s*=/.exec(line)?.[1] ?? key;
    if (/dependenc/.test(`${table} ${key}`) && PYTEST_REQUIREMENT.test(line)) return { table, key };
  }
  return undefined;
}
